"""The connection is cut at step 1, 2, 3 and onward, and the MQTT library fails from within."""

import socket
import threading
from contextlib import suppress
from datetime import datetime
from itertools import count

import paho.mqtt.client as paho
import pytest

from agent.intake import cuff
from agent.store import devices, outbox
from drivers.readings import Pressure
from tests.support.faults import assert_whole
from tests.support.processes import free_port, wait_until

pytestmark = pytest.mark.usefixtures("without_results")
MEASURED = [(120 + number, 70) for number in range(12)]


class Scissors:
    """Relays to a broker. It cuts the first connection before the broker's first answer, the second before
    its second, and so on: the broker has the message, and the daemon never learns so."""

    def __init__(self, broker):
        self.listener, self.cuts = socket.create_server(("127.0.0.1", 0)), 0
        self.url = f"mqtt://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, args=[broker.port], daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            for answers in count():
                near, far = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                threading.Thread(target=self._relay, args=[near, far, 10**6], daemon=True).start()
                threading.Thread(target=self._relay, args=[far, near, answers], daemon=True).start()
                self.cuts = answers

    def _relay(self, source, target, chunks):
        with source, suppress(OSError):
            while (data := source.recv(1 << 16)) and (chunks := chunks - 1) >= 0:
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def waiting(store, send_once):
    """Readings in the outbox."""
    for minute, (systolic, diastolic) in enumerate(MEASURED):
        reading = Pressure(time=datetime(2025, 3, 4, 7, minute), systolic=systolic, diastolic=diastolic)
        cuff.receive(store, devices.find(store, send_once.address), reading)
    cuff.end_transfer(store, send_once.address, complete=True)


def assert_delivered_in_order(store, subscriber):
    wait_until(lambda: outbox.waiting(store) == 0)
    subscriber.wait("me/reading", where=lambda each: each["systolic"] == MEASURED[-1][0])
    delivered = subscriber.on("me/reading")
    assert_whole(store, 1, MEASURED, delivered)
    assert list(dict.fromkeys((each["systolic"], each["diastolic"]) for each in delivered)) == MEASURED


def test_a_connection_that_is_cut_at_every_step(here, store, waiting, broker, subscriber, monkeypatch):
    scissors = Scissors(broker)
    monkeypatch.setenv("CARDIOD_MQTT_URL", scissors.url)
    monkeypatch.setattr("agent.mqtt.publisher.SHORTEST_WAIT_S", 0.01)
    with scissors.listener:
        here.start()
        assert_delivered_in_order(store, subscriber)
    assert scissors.cuts > 3


@pytest.mark.parametrize("step", ["loop_read", "loop_write", "loop_misc", "publish"])
def test_an_error_inside_paho_is_noticed(here, store, waiting, subscriber, monkeypatch, caplog, step):
    original, calls = getattr(paho.Client, step), count()

    def fail_at_first(client, *arguments, **options):
        if client is not subscriber.client and next(calls) < 2:
            raise ZeroDivisionError
        return original(client, *arguments, **options)

    monkeypatch.setattr(paho.Client, step, fail_at_first)
    here.start()
    assert_delivered_in_order(store, subscriber)
    assert "ZeroDivisionError" in caplog.text


def test_brokers_that_stay_away_are_reported_once(here, store, person, monkeypatch, caplog):
    monkeypatch.setenv("CARDIOD_MQTT_URL", f"mqtt://127.0.0.1:{free_port()},mqtt://127.0.0.1:{free_port()}")
    monkeypatch.setattr("agent.mqtt.publisher.SHORTEST_WAIT_S", 0.01)
    original, tries = paho.Client.connect, []
    monkeypatch.setattr(paho.Client, "connect", lambda *given: tries.append(1) or original(*given))
    here.start()
    wait_until(lambda: len(tries) >= 8)
    assert caplog.text.count("No connection") == 2


def test_a_host_name_that_cannot_be_one_is_refused_at_the_start(cli, monkeypatch):
    monkeypatch.setenv("CARDIOD_MQTT_URL", "mqtt://broker..invalid")
    assert "mqtt.url" in cli("run", status=1).stderr
