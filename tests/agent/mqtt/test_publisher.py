"""The daemon against a real Mosquitto that restarts, refuses, stalls and speaks TLS."""

import signal
import subprocess

from agent.mqtt.identity import identity
from agent.settings import Mqtt
from agent.store import outbox
from tests.support.processes import Subscriber, free_port, require, wait_until


def queue(store, person, kind, count):
    for number in range(count):
        outbox.put(store, person.id, kind, {"id": number})


def ids(payloads):
    return [payload["id"] for payload in payloads]


def problem(cli, text):
    return wait_until(lambda: text in cli.json("status")["problems"].get("mqtt", ""))


def test_a_long_outbox_arrives_in_order(store, person, subscriber, daemon):
    with store.write():
        queue(store, person, "reading", 400)
    daemon.start()
    assert ids(subscriber.wait("me/reading", 400)) == list(range(400))
    wait_until(lambda: outbox.waiting(store) == 0)


def test_the_will_says_offline_after_a_crash(subscriber, daemon):
    daemon.start()
    subscriber.wait("status")
    daemon.kill()
    assert subscriber.wait("status", 2) == ["online", "offline"]


def test_a_broker_that_forgot_is_told_again(person, broker, daemon):
    daemon.start()
    for _ in range(2):
        broker.start()
        with Subscriber(broker) as subscriber:
            assert subscriber.wait("me/forecast")[0]["status"] == "not_enough_data"
            subscriber.wait("status", where=lambda payload: payload == "online")


def test_a_denied_topic_waits_and_delays_no_other(store, person, cli, broker, daemon):
    (broker.folder / "acl").write_text("topic deny cardiod/test/me/reading\ntopic readwrite #\n")
    broker.start(f"allow_anonymous true\nacl_file {broker.folder}/acl")
    queue(store, person, "reading", 3)
    queue(store, person, "alert", 2)
    with Subscriber(broker) as subscriber:
        daemon.start()
        subscriber.wait("me/alert", 2)
        problem(cli, "me/reading: Not authorized")
        wait_until(lambda: outbox.waiting(store) == 3)

        (broker.folder / "acl").write_text("topic readwrite #\n")
        broker.process.send_signal(signal.SIGHUP)
        assert ids(subscriber.wait("me/reading", 3)) == [0, 1, 2]
    wait_until(lambda: "mqtt" not in cli.json("status")["problems"])


def test_tls_and_a_password(store, person, cli, broker, daemon, monkeypatch):
    folder, port = broker.folder, free_port()
    subprocess.run([require("mosquitto_passwd"), "-c", "-b", folder / "users", "pi", "sesame"], check=True)
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run(
        [require("openssl"), *certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    broker.start(
        f"allow_anonymous true\npassword_file {folder}/users\n"
        f"listener {port} 127.0.0.1\ncertfile {folder}/cert\nkeyfile {folder}/key"
    )
    queue(store, person, "reading", 60)
    monkeypatch.setenv("CARDIOD_MQTT_URL", f"mqtts://127.0.0.1:{port}")
    monkeypatch.setenv("CARDIOD_MQTT_USER", "pi")
    monkeypatch.setenv("CARDIOD_MQTT_PASSWORD", "open-barley")
    with Subscriber(broker) as subscriber:
        for cause in ("certificate verify failed", "mqtt.password"):
            daemon.start()
            problem(cli, cause)
            assert (daemon.stop(), subscriber.messages) == (0, [])
            monkeypatch.setenv("CARDIOD_MQTT_CA", f"{folder}/cert")
        monkeypatch.setenv("CARDIOD_MQTT_PASSWORD", "sesame")
        daemon.start()
        assert ids(subscriber.wait("me/reading", 60)) == list(range(60))
    assert "barley" not in daemon.log


def test_several_brokers_are_tried_in_turn(broker, subscriber, daemon, monkeypatch):
    monkeypatch.setenv("CARDIOD_MQTT_URL", f"mqtt://127.0.0.1:{free_port()}, {broker.url}")
    monkeypatch.setenv("CARDIOD_MQTT_PROTOCOL", "3.1.1")
    daemon.start()
    assert subscriber.wait("status") == ["online"]


def test_a_stalled_broker_loses_nothing(store, person, cli, broker, subscriber, daemon):
    daemon.start()
    subscriber.wait("me/recovery")
    broker.process.send_signal(signal.SIGSTOP)
    queue(store, person, "reading", 3)
    problem(cli, "no answer")
    assert outbox.waiting(store) == 3
    broker.process.send_signal(signal.SIGCONT)
    assert set(
        ids(subscriber.wait("me/reading", where=lambda each: each["id"] == 2) + subscriber.on("me/reading"))
    ) == {0, 1, 2}


def test_the_default_node_and_the_client_id_are_made_once(store):
    first = identity(store, Mqtt())
    assert identity(store, Mqtt()) == first
    assert identity(store, Mqtt(node="named")).client_id == first.client_id


def test_a_bad_url_is_refused_without_showing_a_password(cli, monkeypatch):
    monkeypatch.setenv("CARDIOD_MQTT_URL", "mqtt://pi:sesame@127.0.0.1:1")
    message = cli("run", status=1).stderr
    assert "mqtt.password" in message
    assert "sesame" not in message
