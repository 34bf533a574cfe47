#!/usr/bin/env bash
# Installs, upgrades or removes cardiod on 64-bit Raspberry Pi OS or Debian. See docs/install.md.
set -euo pipefail
umask 022

usage() {
    cat <<'END'
Usage: sudo deploy/install.sh [OPTION]...

The first run at a terminal asks for what it was not told. A later run upgrades, and keeps the settings.

  --broker URL        your MQTT broker, as mqtt://host:1883 or mqtts://host:8883
  --broker-user NAME  its password is asked for, or taken from CARDIOD_MQTT_PASSWORD
  --mosquitto PORT    instead, set up Mosquitto here with a generated password (usually 1883)
  --page PORT|no      offer the page on the home network with a generated password (usually 8470)
  --backup-dir DIR    nightly backups go here: a folder below /mnt, /media or /srv
  --owner USER        whose `cardiod` commands reach the data; by default, whoever ran sudo
  --uninstall         remove the program; data, backups, settings and Mosquitto stay
END
}

HERE=$(dirname "$(realpath "$0")")
PROGRAM=/opt/cardiod
CARDIOD=$PROGRAM/current/bin/cardiod
DATA=/var/lib/cardiod
SETTINGS=/etc/cardiod/cardiod.toml
UNITS=/etc/systemd/system
RULES=/etc/udev/rules.d/99-cardiod-garmin.rules
MOSQUITTO=/etc/mosquitto/conf.d/cardiod.conf

broker='' broker_user='' mosquitto='' page='' backup_dir='' uninstall='' first_run=''
broker_password=${CARDIOD_MQTT_PASSWORD:-} owner=${SUDO_USER:-root}

fail() { echo "Error: $*" >&2 && exit 1; }
wrong_call() { echo "Error: $* See --help." >&2 && exit 2; }
step() { printf '\n== %s\n' "$*"; }
at_terminal() { [[ -t 0 ]]; }
booted() { [[ -d /run/systemd/system ]]; } # not while an image is being prepared
is_port() { [[ $1 =~ ^[1-9][0-9]{3,4}$ ]] && (($1 >= 1024 && $1 <= 65535)); }
new_password() { "$python" -c 'import secrets; print("-".join(secrets.token_hex(2) for _ in range(5)))'; }
setting() { "$python" "$HERE/setting.py" "$SETTINGS" "$1"; }
set_setting() { printf %s "$2" | "$python" "$HERE/setting.py" "$SETTINGS" "$1" -; }
as_service() { (cd / && runuser -u cardiod -- env "CARDIOD_CONFIG=$SETTINGS" "$@"); }

read_options() {
    while (($#)); do
        case $1 in
        -h | --help) usage && exit ;;
        --uninstall) uninstall=yes && shift && continue ;;
        --broker) broker=${2:-} ;;
        --broker-user) broker_user=${2:-} ;;
        --mosquitto) mosquitto=${2:-} ;;
        --page) page=${2:-} ;;
        --backup-dir) backup_dir=${2:-} ;;
        --owner) owner=${2:-} ;;
        *) wrong_call "There is no option $1." ;;
        esac
        [[ ${2:-} ]] || wrong_call "$1 needs a value."
        shift 2
    done
    [[ -z $broker || -z $mosquitto ]] || wrong_call "Give --broker or --mosquitto, not both."
    [[ $broker || -z $broker_user ]] || wrong_call "--broker-user needs --broker."
    [[ -z $mosquitto ]] || is_port "$mosquitto" || wrong_call "--mosquitto needs a port from 1024 up."
    [[ ${page:-no} == no ]] || is_port "$page" || wrong_call "--page needs a port from 1024 up, or no."
    [[ -z $backup_dir || $(realpath -m "$backup_dir") =~ ^/(mnt|media|srv)/. ]] ||
        wrong_call "--backup-dir must lie below /mnt, /media or /srv."
}

check_machine() {
    [[ $(dpkg --print-architecture) =~ ^(arm64|amd64)$ ]] ||
        fail "cardiod needs the 64-bit system: its numerical libraries have no 32-bit builds."
    id "$owner" &>/dev/null || fail "There is no user $owner."
    [[ -z $backup_dir || -d $(dirname "$backup_dir") ]] || fail "Mount $(dirname "$backup_dir") first."
}

ask_broker() {
    echo "Where is your MQTT broker? Home Assistant's is usually homeassistant.local."
    read -rp "Its address; or 'here' to set one up on this machine; or nothing for now: " broker
    broker_user='' broker_password=''
    if [[ $broker == here ]]; then
        broker='' mosquitto=1883
    elif [[ $broker ]]; then
        read -rp "Its user name, if it needs one: " broker_user
    fi
}

ask_broker_password() {
    if [[ $broker_user && -z $broker_password ]] && at_terminal; then
        IFS= read -rsp "The password of $broker_user: " broker_password && echo
    fi
}

ask() {
    if [[ $first_run ]] && at_terminal; then
        [[ $broker$mosquitto ]] || ask_broker
        if [[ -z $page ]]; then
            read -rp "Offer the page on the home network, with a generated password? [Y/n] " page
            if [[ $page == [Nn]* ]]; then page=no; else page=8470; fi
        fi
    fi
    ask_broker_password
}

install_packages() {
    local missing=()
    for package in "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
        step "Installing ${missing[*]}"
        apt-get update -qq </dev/null
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
            </dev/null >/dev/null
    fi
}

# Beside the running version, so that a failed download leaves that one as it was.
build_release() {
    step "Installing cardiod and its libraries (about 650 MB)"
    mkdir -p "$PROGRAM"
    # Only the system's folders are searched, since the service cannot see a Python in someone's home.
    python=$(PATH=/usr/local/bin:/usr/bin:/bin "$HERE/python.sh" "$PROGRAM/python") ||
        fail "Python $(<"$HERE/../.python-version") could not be fetched. Put one in /usr/local/bin, or try again."
    release=$(mktemp -d "$PROGRAM/release-XXXXXX")
    trap '[[ $release -ef $PROGRAM/current ]] || rm -rf "$release"' EXIT
    chmod 755 "$release"
    "$python" -m venv "$release"
    TMPDIR=/var/tmp "$release/bin/pip" install --quiet --no-cache-dir --disable-pip-version-check \
        --only-binary :all: --constraint "$HERE/../constraints.txt" "$HERE/.."
    install -m 755 "$HERE/cardiod-garmin" "$release/bin/"
    "$release/bin/cardiod" --version
}

# Commands run as the owner, so they read and write the owner's files. An access list, which new files
# inherit and which needs no new login, opens the folder to both the owner and the service.
share() {
    local access="u:cardiod:rwX,u:$owner:rwX,g::---,o::---"
    setfacl -R -P -m "$access,d:${access//,/,d:}" "$1"
}

prepare_folders() {
    getent group bluetooth >/dev/null || groupadd --system bluetooth
    id cardiod &>/dev/null || useradd --system --user-group --home-dir "$DATA" --shell /usr/sbin/nologin cardiod
    [[ $owner == root ]] || usermod --append --groups bluetooth "$owner"
    mkdir -p "$(dirname "$SETTINGS")"
    [[ -e $SETTINGS ]] || install -m 640 -g cardiod "$HERE/cardiod.toml" "$SETTINGS"
    setfacl -m "u:cardiod:r,u:$owner:r,o::---" "$SETTINGS"
    data=$(setting data.dir)
    [[ $data == /?* ]] || fail "data.dir in $SETTINGS must be a whole path, such as $DATA."
    for folder in "$DATA" "$data"; do
        [[ -d $folder ]] || install -d -m 700 -o cardiod -g cardiod "$folder"
        share "$folder"
    done
}

switch_release() {
    if booted && [[ -e $UNITS/cardiod.service ]]; then
        # Whatever fails from here on, the Pi must go on recording.
        trap '[[ $release -ef $PROGRAM/current ]] || rm -rf "$release"; systemctl start cardiod' EXIT
        systemctl stop cardiod
    fi
    if [[ -e $data/cardiod.db && -x $CARDIOD ]] && "$CARDIOD" --version &>/dev/null; then
        as_service mkdir -p "$data/backups"
        as_service "$CARDIOD" backup --force "$data/backups/before-upgrade.db"
    fi
    ln -sfn "$release" "$PROGRAM/current"
    ln -sfn "$CARDIOD" /usr/local/bin/cardiod
    find "$PROGRAM" -maxdepth 1 -name 'release-*' ! -samefile "$release" -exec rm -rf {} +
}

set_up_mosquitto() {
    local passwords=/etc/mosquitto/cardiod.passwd
    if [[ ! -e $MOSQUITTO ]] && command -v mosquitto >/dev/null; then
        fail "Mosquitto is here already, and its settings are left alone. Give its address with --broker."
    fi
    install_packages mosquitto
    [[ -e $MOSQUITTO ]] || install -m 644 "$HERE/mosquitto.conf" "$MOSQUITTO"
    sed -i "s/^listener .*/listener $mosquitto/" "$MOSQUITTO"
    broker=mqtt://127.0.0.1:$mosquitto broker_user=cardiod broker_password=$(setting mqtt.password)
    if [[ ! -e $passwords || $(setting mqtt.url) != mqtt://127.0.0.1:* || -z $broker_password ]]; then
        broker_password=$(new_password)
        [[ -e $passwords ]] || install -m 600 -o mosquitto -g mosquitto /dev/null "$passwords"
        # Not as an argument, which every user could see.
        printf '%s\n' "$broker_password" "$broker_password" | mosquitto_passwd "$passwords" cardiod &>/dev/null
    fi
    if booted; then systemctl restart mosquitto && sleep 1; fi
}

broker_works() {
    # Without the settings file, so that the last broker's password is not offered to this one.
    CARDIOD_CONFIG=/dev/null CARDIOD_MQTT_URL=$broker CARDIOD_MQTT_USER=$broker_user \
        CARDIOD_MQTT_PASSWORD=$broker_password CARDIOD_MQTT_CA=$(setting mqtt.ca) \
        CARDIOD_MQTT_PROTOCOL=$(setting mqtt.protocol) "$release/bin/cardiod" doctor broker |
        sed '/correct \[mqtt\]/d'
}

set_up_broker() {
    while [[ $broker$mosquitto ]]; do
        [[ -z $mosquitto ]] || set_up_mosquitto
        [[ $broker == *://* ]] || broker=mqtt://$broker
        step "Testing the broker"
        if { [[ $mosquitto ]] && ! booted; } || broker_works; then
            set_setting mqtt.url "$broker"
            set_setting mqtt.user "$broker_user"
            set_setting mqtt.password "$broker_password"
            return
        fi
        if [[ $mosquitto ]] || ! at_terminal; then fail "The broker does not work, so the settings stay as they were."; fi
        ask_broker
        ask_broker_password
    done
}

set_up_page() {
    if [[ $page == no ]]; then
        listen=$(setting web.listen)
        [[ -z $listen ]] || set_setting web.listen "127.0.0.1:${listen##*:}"
    elif [[ $page ]]; then
        [[ $(setting web.password) ]] || set_setting web.password "$(new_password)"
        set_setting web.listen "0.0.0.0:$page"
    fi
}

set_up_backups() {
    [[ $backup_dir ]] || return 0
    # A folder of its own, since all that is in it becomes private.
    [[ $(basename "$backup_dir") == cardiod ]] || backup_dir=$backup_dir/cardiod
    backup_dir=$(realpath -m "$backup_dir")
    mkdir -p "$backup_dir"
    share "$backup_dir" 2>/dev/null || true # FAT and network shares have no access lists
    as_service test -w "$backup_dir" ||
        fail "The user cardiod cannot write to $backup_dir. docs/backup.md says how to mount it."
    set_setting backup.dir "$backup_dir"
}

start_service() {
    step "Starting the service"
    install -m 644 "$HERE/cardiod.service" "$HERE/cardiod-garmin@.service" "$UNITS/"
    install -D -m 644 "$HERE/$(basename "$RULES")" "$RULES"
    systemctl --quiet enable cardiod
    booted || { echo "systemd is not running here, so cardiod starts at the next boot." && return; }
    systemctl daemon-reload
    udevadm control --reload || true
    rfkill unblock bluetooth 2>/dev/null || true
    systemctl restart cardiod || fail "cardiod did not start. \`journalctl -u cardiod\` says why."
    as_service "$CARDIOD" doctor adapter permissions clock disk database backups || true
}

sum_up() {
    step "cardiod is installed"
    listen=$(setting web.listen)
    if [[ $listen == 0.0.0.0:* ]]; then
        address=$(hostname -I 2>/dev/null | cut -d' ' -f1) || true
        echo "The page: http://$(hostname).local:${listen##*:}/${address:+ or http://$address:${listen##*:}/}"
        echo "  Any user name, and the password $(setting web.password)"
    else
        echo "The page, on this machine only: http://${listen:-127.0.0.1:8470}/"
    fi
    if [[ $mosquitto ]]; then
        echo "The broker, for Home Assistant: $(hostname).local, port $mosquitto"
        echo "  User cardiod, password $broker_password"
    fi
    echo "Settings: $SETTINGS"
    echo "Next, as $owner and without sudo: cardiod scan, then cardiod pair ADDRESS; or cardiod import FILE"
}

remove() {
    if [[ -e $UNITS/cardiod.service ]]; then
        if booted; then systemctl stop cardiod 'cardiod-garmin@*'; fi
        systemctl --quiet disable cardiod
    fi
    rm -rf "$PROGRAM" /var/cache/cardiod
    rm -f /usr/local/bin/cardiod "$UNITS/cardiod.service" "$UNITS/cardiod-garmin@.service" "$RULES"
    if booted; then systemctl daemon-reload; fi
    echo "cardiod is removed. Its data ($DATA), its user, backups and settings ($SETTINGS) are untouched."
}

main() {
    read_options "$@"
    ((EUID == 0)) || fail "Run this with sudo."
    if [[ $uninstall ]]; then
        remove
        exit
    fi
    unset "${!CARDIOD_@}"
    export ORT_DISABLE_TELEMETRY=1
    [[ -e $UNITS/cardiod.service || -e $DATA/cardiod.db ]] || first_run=yes
    check_machine
    ask
    install_packages acl bluez ca-certificates dbus jmtpfs libmtp-runtime python3-venv rfkill tzdata
    build_release
    prepare_folders
    set_up_broker
    set_up_page
    set_up_backups
    switch_release
    start_service
    sum_up
}

main "$@"
