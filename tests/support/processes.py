"""Real programs that tests start: Mosquitto, a subscriber and the daemon."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import paho.mqtt.client as paho
import pytest

CARDIOD = str(Path(sys.executable).with_name("cardiod"))


def require(program):
    found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    return found or pytest.skip(f"{program} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.03)
    return found


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Mosquitto:
    def __init__(self):
        self.port, self.process = free_port(), None
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix="cardiod-broker-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self, config="allow_anonymous true"):
        self.stop()
        path = self.folder / "mosquitto.conf"
        path.write_text(f"user root\nlistener {self.port} 127.0.0.1\n{config}\n")
        self.process = subprocess.Popen([require("mosquitto"), "-c", path], stderr=subprocess.DEVNULL)
        wait_until(lambda: listening(self.port))

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Subscriber:
    def __init__(self, broker, topic="#", port=None):
        self.messages, ready = [], threading.Event()
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        self.client.on_connect = lambda *_: self.client.subscribe(topic, qos=1)
        self.client.on_subscribe = lambda *_: ready.set()
        self.client.on_message = lambda _client, _data, message: self.messages.append(message)
        self.client.connect("127.0.0.1", port or broker.port)
        self.client.loop_start()
        assert ready.wait(20)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    def on(self, topic):
        """The payloads so far on this topic below `cardiod/test/`."""
        payloads = [each.payload for each in list(self.messages) if each.topic == f"cardiod/test/{topic}"]
        return [each.decode() if topic == "status" or not each else json.loads(each) for each in payloads]

    def wait(self, topic, count=1, where=lambda payload: True, seconds=60):
        def enough():
            found = [payload for payload in self.on(topic) if where(payload)]
            return found if len(found) >= count else None

        return wait_until(enough, seconds)


class Daemon:
    def __init__(self, log_path):
        self.log_path, self.process = log_path, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.kill()
            print(self.log)

    @property
    def log(self):
        return self.log_path.read_text()

    def start(self):
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen([CARDIOD, "run"], stderr=log, stdin=subprocess.DEVNULL)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def descriptors(self):
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))

    def memory_mib(self):
        return (
            int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGESIZE")
            / 2**20
        )
