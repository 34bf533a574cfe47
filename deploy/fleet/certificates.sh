#!/usr/bin/env bash
# certificates.sh FOLDER HOST...: the fleet's authority, made once, and a key and certificate for each node.
set -euo pipefail
umask 077
(($# >= 2)) || { echo "Usage: $0 FOLDER HOST..." >&2 && exit 2; }
mkdir -p "$1"
cd "$1"
shift

certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 "$@"; }

[[ -e fleet-ca.key ]] || certify -subj "/CN=cardiod fleet" -keyout fleet-ca.key -out fleet-ca.crt \
    -addext "keyUsage=critical,keyCertSign"
for host in "$@"; do
    if [[ $host =~ ^[0-9.]+$ ]]; then name=IP:$host; else name=DNS:$host; fi
    certify -subj "/CN=$host" -CA fleet-ca.crt -CAkey fleet-ca.key -keyout "$host.key" -out "$host.crt" \
        -addext "subjectAltName=$name" -addext "basicConstraints=critical,CA:FALSE" \
        -addext "extendedKeyUsage=serverAuth,clientAuth"
done
echo "Wrote a key and a certificate for each of $# host(s) to $PWD, signed by fleet-ca.crt."
