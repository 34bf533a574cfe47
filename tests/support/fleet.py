"""The fleet's own configuration on loopback: three NATS nodes, the collector, and agents' real outboxes."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from agent.intake import cuff
from agent.mqtt.connection import brokers, connect
from agent.mqtt.publisher import Publisher
from agent.settings import HomeAssistant, Mqtt, Settings
from agent.store import devices, people
from agent.store.database import Store
from agent.store.writer import Writer
from deploy.fleet import credentials
from drivers.readings import Pressure
from tests.support.processes import free_port, require, wait_until

FLEET = Path(credentials.__file__).parent


class Fleet(ExitStack):
    def __init__(self, folder, names):
        super().__init__()
        self.folder, self.passwords = folder, credentials.update(folder, names, [])
        require("nats-server")
        require("openssl")
        subprocess.run([FLEET / "certificates.sh", folder, "127.0.0.1"], check=True, capture_output=True)
        ports = set()
        while len(ports) < 6:
            ports.add(free_port())
        self.routes, self.ports = list(ports)[:3], list(ports)[3:]

    def start(self):
        self.nodes = [self._start_node(number) for number in range(3)]
        self.start_collector()

    def _run(self, name, command, **options):
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        process = self.enter_context(subprocess.Popen(command, stderr=log, **options))
        self.callback(process.kill)
        return process

    def _start_node(self, number):
        home = self.folder / f"node{number}"
        home.mkdir()
        for file in (FLEET / "nats.conf", self.folder / "accounts.conf"):
            shutil.copy(file, home)
        (home / "node.conf").write_text(f"""
            NAME: "node{number}"
            ROUTES: {[f"nats://127.0.0.1:{port}" for port in self.routes]}
            CLUSTER_LISTEN: "127.0.0.1:{self.routes[number]}"
            MQTT_LISTEN: "127.0.0.1:{self.ports[number]}"
            STORE: "{home}"
            CERTIFICATE: "{self.folder}/127.0.0.1.crt"
            KEY: "{self.folder}/127.0.0.1.key"
            AUTHORITY: "{self.folder}/fleet-ca.crt"
        """)
        return self._run(f"node{number}", [require("nats-server"), "-c", home / "nats.conf"])

    def start_collector(self):
        command = [FLEET / "collector.py", self.folder / "readings.db", self.urls(0)]
        self.collector = self._run(
            "collector",
            [sys.executable, *command, "--ca", self.folder / "fleet-ca.crt"],
            env=os.environ | {"COLLECTOR_PASSWORD": self.passwords["collector"]},
        )
        wait_until(lambda: "Collecting" in self.log("collector"), 120)

    def collectors_node(self):
        last = self.log("collector").rpartition("Collecting from ")[2].split()[0]
        return self.ports.index(int(last.rpartition(":")[2]))

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def urls(self, first):
        return ",".join(f"mqtts://127.0.0.1:{self.ports[(first + step) % 3]}" for step in range(3))

    def settings(self, name, first=0):
        authority, password = str(self.folder / "fleet-ca.crt"), self.passwords[name]
        return Mqtt(self.urls(first), "3.1.1", node=name, user=name, password=password, ca=authority)

    def collected(self):
        with closing(sqlite3.connect(self.folder / "readings.db", timeout=30)) as database:
            return set(database.execute("SELECT node, id FROM readings"))

    @contextmanager
    def agent(self, name, first):
        with Store(self.folder / name) as store, Writer(store.folder) as write:
            yield Agent(self.settings(name, first), store, write)

    async def overstep(self, name, other, first=0):
        """What this agent hears when it asks for another's topics. It also writes a reading to them."""
        settings, heard = self.settings(name, first), []
        topic = f"cardiod/{other}/me/reading"
        forged = msgspec.json.encode(
            {"id": "forged", "time": None, "systolic": 1, "diastolic": 1, "pulse": 1}
        )
        async with connect(brokers(settings)[0], settings, f"stray-{name}") as connection:
            for wanted in (topic, f"cardiod/{other}/#", "cardiod/+/+/reading", "#"):
                connection.subscribe(wanted, lambda *message: heard.append(message))
            for retain in (False, True):
                await connection.publish(topic, forged, retain=retain)
            await asyncio.sleep(2)
        return heard


class Agent:
    def __init__(self, settings, store, write):
        self.name, self.store, self.write = settings.node, store, write
        self.publisher = Publisher(
            Settings(mqtt=settings, homeassistant=HomeAssistant(discovery=False)),
            store,
            self._write_and_wake,
            lambda *_: None,
        )
        self.cuff = devices.Device("A4:C1:38:00:11:22", "cuff", "cuff", people.choose(store, None).id)
        devices.save(store, self.cuff)
        devices.give_slot(store, self.cuff.address, 1, self.cuff.person_id)

    async def _write_and_wake(self, *arguments):
        await self.write(*arguments)
        self.publisher.changed.set()

    async def measure(self, number):
        when = datetime(2026, 3, 1, 8) + timedelta(hours=number)
        reading = Pressure(time=when, systolic=110 + number % 40, diastolic=75, pulse=60, slot=1)
        await self._write_and_wake(cuff.receive, self.cuff, reading)

    def taken(self):
        return {(self.name, each) for (each,) in self.store.execute("SELECT id FROM readings")}
