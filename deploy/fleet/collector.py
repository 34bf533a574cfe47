"""Keeps each of a fleet's readings once, in SQLite. Its password is taken from COLLECTOR_PASSWORD.

It holds a persistent QoS 1 session, and acknowledges a reading only once that is on disk.
"""

import argparse
import json
import logging
import os
import secrets
import sqlite3
import time
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTMessage, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

log = logging.getLogger("collector")

KEEPALIVE_S, RETRY_S = 15, 1
# Once NATS 2.9 has reloaded its configuration, it keeps the connection but delivers only to the next one.
RENEW_S = 120
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS session (client_id TEXT NOT NULL) STRICT;
CREATE TABLE IF NOT EXISTS readings (
    node TEXT NOT NULL,
    id TEXT NOT NULL,
    person TEXT NOT NULL,
    time TEXT,
    systolic REAL NOT NULL,
    diastolic REAL NOT NULL,
    pulse REAL,
    payload TEXT NOT NULL,
    PRIMARY KEY (node, id)
) STRICT;
"""
# A reading comes again under its owner once it is claimed. A late repeat must not undo that.
KEEP = """INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET person = excluded.person, time = excluded.time, payload = excluded.payload
WHERE excluded.person != 'unassigned'"""


def open_database(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=60, isolation_level=None)
    database.executescript(SCHEMA)
    # Any agent that knew this id could take the session over and empty it.
    unguessable = f"collector-{secrets.token_hex(16)}"
    database.execute("INSERT INTO session SELECT ? WHERE NOT EXISTS (SELECT * FROM session)", [unguessable])
    return database


def keep(database: sqlite3.Connection, topic: str, payload: bytes) -> None:
    """What is no reading is logged and dropped. A failing disk raises, so that nothing is acknowledged."""
    try:
        _, node, person, _ = topic.split("/")
        reading = json.loads(payload)
        values = [reading[key] for key in ("time", "systolic", "diastolic", "pulse")]
        database.execute(KEEP, [node, reading["id"], person, *values, payload.decode()])
    except (
        *(ValueError, KeyError, TypeError, OverflowError, RecursionError),
        *(sqlite3.IntegrityError, sqlite3.ProgrammingError),
    ) as error:
        log.warning("Not a reading, on %r: %r", topic, error)


def collect(database: sqlite3.Connection, url: str, password: str, authority: str | None) -> None:
    """Runs until the connection to this node is lost, or is due to be renewed."""
    ((client_id,),) = database.execute("SELECT client_id FROM session")
    client = Client(CallbackAPIVersion.VERSION2, client_id, False, protocol=MQTTv311, manual_ack=True)
    client.username_pw_set("collector", password)
    client.tls_set(authority)

    def connected(_client: Client, _data: object, _flags: object, reason: Any, _properties: object) -> None:
        if reason.is_failure:
            raise ConnectionError(reason)
        client.subscribe("cardiod/+/+/reading", qos=1)

    def subscribed(_client: Client, _data: object, _mid: int, reasons: Any, _properties: object) -> None:
        if reasons[0].is_failure:
            raise ConnectionError("the subscription was refused")
        log.info("Collecting from %s", url)

    def received(_client: Client, _data: object, message: MQTTMessage) -> None:
        keep(database, message.topic, bytes(message.payload))
        client.ack(message.mid, message.qos)

    client.on_connect, client.on_subscribe, client.on_message = connected, subscribed, received
    address = urlsplit(url)
    client.connect(address.hostname or "", address.port or 8883, KEEPALIVE_S)
    renewal = time.monotonic() + RENEW_S
    while time.monotonic() < renewal:
        if client.loop() != MQTTErrorCode.MQTT_ERR_SUCCESS:
            raise ConnectionError("the connection ended")
    client.disconnect()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("urls", help="the nodes, as mqtts://one:8883,mqtts://two:8883,mqtts://three:8883")
    parser.add_argument("--ca", help="the certificate of the fleet's authority")
    given = parser.parse_args()
    urls = [url.strip() for url in given.urls.split(",")]
    if not all(url.startswith("mqtts://") for url in urls):
        parser.error("each node must look like mqtts://host:8883")
    if not (password := os.environ.get("COLLECTOR_PASSWORD")):
        parser.error("set COLLECTOR_PASSWORD")
    logging.basicConfig(level="INFO", format="%(levelname)s %(message)s")
    database = open_database(given.database)
    for url in cycle(urls):
        try:
            collect(database, url, password, given.ca)
        except OSError as error:
            log.warning("%s: %s", url, error)
            time.sleep(RETRY_S)


if __name__ == "__main__":
    main()
