"""The installer against a scratch Debian root: install, use, upgrade, uninstall, reinstall.

Needs root, debootstrap and Mosquitto. Everything runs in a chroot with its own mounts and processes.
The root has no recent Python, so uv fetches one: from an archive of the Python that runs this script.
A root that debootstrap has already made can be named as the argument, and is then changed.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from tests.support.processes import Mosquitto, free_port

PROJECT = Path(__file__).parents[2]
CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")
INSTALL = "SUDO_USER=pi /src/deploy/install.sh"
PASSWORD = """a "b" \\c 'd' $e #é"""
AS_OWNER, AS_SERVICE = "runuser -u pi --", "runuser -u cardiod -G bluetooth -g cardiod --"


def without_absolute_links(member):
    return None if member.linkname.startswith("/") else member  # uv refuses them


def offer_python(root):
    with tarfile.open(root / "python.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(Path(sys.base_prefix).resolve(), "python", filter=without_absolute_links)
    version, machine = sys.version_info, platform.machine()
    build = {
        "name": "cpython",
        "arch": {"family": machine},
        "os": "linux",
        "libc": "gnu",
        "major": version.major,
        "minor": version.minor,
        "patch": version.micro,
        "url": "file:///python.tar.gz",
    }
    key = f"cpython-{platform.python_version()}-linux-{machine}-gnu"
    (root / "pythons.json").write_text(json.dumps({key: build}))


class Root:
    def __init__(self, path):
        self.path = path
        if not (path / "etc").exists():
            packages = "--include=ca-certificates,systemd"
            subprocess.run(
                ["debootstrap", "--variant=minbase", packages, "bookworm", path],
                check=True,
                stdout=subprocess.DEVNULL,
            )
        offer_python(path)
        shutil.copy(CERTIFICATES, path / "host-certificates.crt")
        (path / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")  # packages start no services
        (path / "usr/sbin/policy-rc.d").chmod(0o755)
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=PROJECT, text=True).split("\0")[:-1]:
            (path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, path / "src" / name)

    def __call__(self, script, status=0, **variables):
        """Whatever the script leaves running ends with it."""
        isolated = [
            "unshare",
            "--mount",
            "--pid",
            "--fork",
            "--kill-child",
            f"--root={self.path}",
            "--mount-proc",
        ]
        passed = {name: os.environ[name] for name in ("PIP_INDEX_URL", "https_proxy") if name in os.environ}
        environment = {
            "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
            "LANG": "C.UTF-8",
            "PIP_CERT": "/host-certificates.crt",
            "UV_PYTHON_DOWNLOADS_JSON_URL": "/pythons.json",
            "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/run/no-bus",
            "ORT_DISABLE_TELEMETRY": "1",
        }
        done = subprocess.run(
            [*isolated, "bash", "-ec", script],
            env=environment | passed | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, f"{script}\n{done.stdout}"
        return done.stdout

    @property
    def settings(self):
        return tomllib.loads((self.path / "etc/cardiod/cardiod.toml").read_text())

    def pressures(self):
        rows = self(f"{AS_OWNER} cardiod export blood-pressure").splitlines()[1:]
        return [int(row.split(",")[1]) for row in rows]


def install(root, broker):
    root("useradd -m pi; chmod 700 /home/pi; useradd -m guest; mkdir /mnt/stick")
    passwords = broker.folder / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "anna", PASSWORD], check=True)
    broker.start(f"password_file {passwords}")
    port = free_port()
    answers = [
        line for typed in ("mistyped", PASSWORD) for line in (f"127.0.0.1:{broker.port}", "anna", typed)
    ]
    said = root(
        f"""mount -t devpts -o newinstance devpts /dev/pts; ln -sf pts/ptmx /dev/ptmx
        echo "$ANSWERS" | script -qec '{INSTALL} --page {port} --backup-dir /mnt/stick' /dev/null""",
        ANSWERS="\n".join(answers),
    )
    assert said.index("Not authorized") < said.index("accepts the connection")
    assert root.settings["mqtt"] == {"url": broker.url, "user": "anna", "password": PASSWORD}
    assert f":{port}/" in said
    assert root.settings["web"]["password"] in said
    root("systemd-analyze verify cardiod.service cardiod-garmin@sda.service; systemctl is-enabled cardiod")


def use(root):
    """The owner and the service take turns on the same files, each with the strictest umask."""
    root(f"""
        umask 077; cd /home/pi
        table() {{ printf 'time,systolic,diastolic,pulse\\n2026-03-0%sT08:00,12%s,80,60\\n' $1 $1; }}
        table 1 | {AS_OWNER} tee log.csv
        {AS_OWNER} cardiod import log.csv
        {AS_SERVICE} env -C / CARDIOD_WEB_LISTEN=127.0.0.1:0 cardiod run &
        await() {{ for _ in $(seq 200); do eval "$1" && return; sleep 0.3; done; false; }}
        await 'test -d /var/lib/cardiod/inbox/me'
        table 2 | {AS_OWNER} tee /var/lib/cardiod/inbox/me/dropped.csv
        await '{AS_OWNER} cardiod export blood-pressure | grep ,122,'
        cardiod bp add 123 80  # someone used sudo after all
        {AS_OWNER} cardiod backup copy.db
        test "$(stat -c %U%a copy.db)" = pi600
        {AS_OWNER} cardiod doctor permissions database broker backups
        {AS_SERVICE} cardiod doctor permissions database broker backups
    """)
    assert root.pressures() == [121, 122, 123]
    for private in ("/var/lib/cardiod/cardiod.db", "/etc/cardiod/cardiod.toml", "/mnt/stick/cardiod"):
        root(f"test -e {private} || exit 9; runuser -u guest -- test -r {private}", status=1)


def upgrade(root):
    before, program = root.settings, root("readlink /opt/cardiod/current")
    root(INSTALL, status=1, PIP_NO_INDEX="1")
    assert root("echo /opt/cardiod/release-*") == program, "a failed upgrade must leave the old version"
    root(f"{INSTALL} --broker {before['mqtt']['url']} --broker-user anna", CARDIOD_MQTT_PASSWORD=PASSWORD)
    assert root("echo /opt/cardiod/release-*") == root("readlink /opt/cardiod/current") != program
    assert root.settings == before
    assert root.pressures() == [121, 122, 123]
    root(f"{AS_OWNER} test -w /var/lib/cardiod/backups/before-upgrade.db")


def uninstall(root):
    kept = "find /var/lib/cardiod /etc/cardiod -type f -exec sha256sum {} +"
    before = root(kept)
    root(f"{INSTALL} --uninstall; {INSTALL} --uninstall")
    assert root(kept) == before
    assert root("find /opt /usr/local /etc/systemd /etc/udev -name '*cardiod*'") == ""


def reinstall_with_mosquitto(root):
    port = free_port()
    said = root(f"{INSTALL} --mosquitto {port} --page no")
    assert root.settings["mqtt"]["password"] in said
    assert root.settings["web"]["listen"].startswith("127.0.0.1:")
    assert root.pressures() == [121, 122, 123]
    said = root("""
        sed -i 's/^listener .*/& 127.0.0.1/' /etc/mosquitto/conf.d/cardiod.conf
        install -d -o mosquitto /run/mosquitto; mosquitto -c /etc/mosquitto/mosquitto.conf &
        for _ in $(seq 50); do cardiod doctor broker && break; done
        ! CARDIOD_MQTT_PASSWORD=wrong cardiod doctor broker
    """)
    assert "accepts the connection" in said
    assert "Not authorized" in said


def main():
    with tempfile.TemporaryDirectory(prefix="cardiod-root-") as scratch, Mosquitto() as broker:
        root = Root(Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "root"))
        install(root, broker)
        print(f"install: passed, {root('du -smD /opt/cardiod/current').split()[0]} MiB", flush=True)
        for step in (use, upgrade, uninstall, reinstall_with_mosquitto):
            step(root)
            print(f"{step.__name__}: passed", flush=True)


if __name__ == "__main__":
    main()
