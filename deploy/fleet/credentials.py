"""Gives each agent a password and its own topics: writes FOLDER/accounts.conf for the three nodes.

Passwords are kept in FOLDER/passwords.json, so running it again changes only what is named.
"""

import argparse
import json
import os
import re
import secrets
from pathlib import Path

COLLECTOR = "collector"


def permissions(user: str) -> dict[str, dict[str, list[str]]]:
    if user == COLLECTOR:
        return {"publish": {"deny": [">"]}, "subscribe": {"allow": ["cardiod.*.*.reading", "$MQTT.sub.>"]}}
    return {"publish": {"allow": [f"cardiod.{user}.>"]}, "subscribe": {"deny": [">"]}}


def accounts(passwords: dict[str, str]) -> str:
    users = [
        {
            "user": user,
            "password": password,
            "allowed_connection_types": ["MQTT"],
            "permissions": permissions(user),
        }
        for user, password in passwords.items()
    ]
    return f"accounts: {json.dumps({'cardiod': {'jetstream': 'enabled', 'users': users}}, indent=2)}\n"


def update(folder: Path, added: list[str], revoked: list[str]) -> dict[str, str]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / "passwords.json"
    passwords: dict[str, str] = json.loads(file.read_text()) if file.exists() else {}
    if unknown := set(revoked) - set(passwords):
        raise SystemExit(f"There is no agent {', '.join(sorted(unknown))}.")
    for user in revoked:
        del passwords[user]
    for user in (COLLECTOR, *added):
        passwords.setdefault(user, secrets.token_hex(16))
    file.write_text(json.dumps(passwords, indent=2))
    (folder / "accounts.conf").write_text(accounts(passwords))
    return passwords


def node_name(text: str) -> str:
    if text == COLLECTOR or not re.fullmatch(r"[a-z0-9_-]{1,64}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not 1 to 64 of a-z0-9_-, or is the collector's name")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("nodes", nargs="*", type=node_name, help="agents to add, or to show again")
    parser.add_argument("--revoke", nargs="+", type=node_name, default=[], metavar="NODE")
    given = parser.parse_args()
    os.umask(0o077)
    passwords = update(given.folder, given.nodes, given.revoke)
    for node in given.nodes:
        print(f'node = "{node}"\nuser = "{node}"\npassword = "{passwords[node]}"\n')


if __name__ == "__main__":
    main()
