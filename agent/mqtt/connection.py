"""One connection to one broker: paho, driven by the event loop.

Each connection has a new paho client, so paho's own queue never sends anything twice or out of turn.
There is no network thread that could die unnoticed.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTMessage, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from agent.errors import Failure
from agent.settings import Mqtt

KEEPALIVE_S, ANSWER_S = 60, 20
PORTS = {"mqtt": 1883, "mqtts": 8883}
UNSUPPORTED_VERSION = 132
MOST_IN_FLIGHT = 20


@dataclass(frozen=True, slots=True)
class Broker:
    host: str
    port: int
    tls: bool

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def brokers(settings: Mqtt) -> list[Broker]:
    found = []
    for text in settings.url.split(","):
        try:
            url = urlsplit(text.strip())
            if url.username is not None:
                raise Failure(
                    "Give the broker's user and password as `mqtt.user` and `mqtt.password`, not in its URL."
                )
            if not url.hostname or not url.hostname.encode("idna"):  # a socket would raise no OSError
                raise ValueError
            found.append(Broker(url.hostname, url.port or PORTS[url.scheme], url.scheme == "mqtts"))
        except ValueError, KeyError:
            raise Failure("`mqtt.url` must look like mqtt://host:1883 or mqtts://host:8883.") from None
    return found


class Connection:
    """Whatever goes wrong with it is raised as an OSError."""

    def __init__(self, client: Client) -> None:
        self._client, self._loop = client, asyncio.get_running_loop()
        self._answers: dict[int, asyncio.Future[ReasonCode]] = {}
        self._accepted: asyncio.Future[None] = self._loop.create_future()
        self._in_flight = asyncio.Semaphore(MOST_IN_FLIGHT)
        self._lost: asyncio.Future[str] = self._loop.create_future()
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish = self._on_publish

    async def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> str | None:
        """Returns once the broker has answered: with None, or with its reason for refusing."""
        async with self._in_flight:
            message = self._client.publish(topic, payload, qos=1, retain=retain)
            answer = self._answers[message.mid] = self._loop.create_future()
            await self._await(answer)
        return str(answer.result()) if answer.result().is_failure else None

    def publish_live(self, topic: str, payload: bytes) -> None:
        self._client.publish(topic, payload)

    def subscribe(self, topic: str, on_message: Callable[[str, bytes], None]) -> None:
        def received(_client: Client, _data: object, message: MQTTMessage) -> None:
            on_message(message.topic, bytes(message.payload))

        self._client.message_callback_add(topic, received)
        self._client.subscribe(topic, qos=1)

    async def keep_alive(self) -> None:
        """Runs until the connection is lost."""
        while not self._lost.done():
            self._client.loop_misc()
            await asyncio.wait([self._lost], timeout=KEEPALIVE_S / 6)
        raise ConnectionError(self._lost.result())

    async def open(self, broker: Broker) -> None:
        client, loop = self._client, self._loop
        await asyncio.to_thread(client.connect, broker.host, broker.port, KEEPALIVE_S)
        socket: Any = client.socket()
        if socket is None:
            raise ConnectionError("the broker closed the connection")
        socket.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)  # or a heartbeat waits for the last one's receipt
        number = socket.fileno()

        def read() -> None:
            client.loop_read()
            while isinstance(socket, ssl.SSLSocket) and client.socket() and socket.pending():
                client.loop_read()  # TLS has read ahead, and the descriptor will not say so

        def closed(*_: object) -> None:
            loop.remove_reader(number)
            loop.remove_writer(number)

        client.on_socket_close = closed
        client.on_socket_register_write = lambda *_: loop.add_writer(number, self._guard, client.loop_write)
        client.on_socket_unregister_write = lambda *_: loop.remove_writer(number)  # type: ignore[assignment]
        loop.add_reader(number, self._guard, read)
        if client.want_write():
            loop.add_writer(number, self._guard, client.loop_write)
        await self._await(self._accepted)

    async def close(self) -> None:
        if self._accepted.done() and not self._lost.done():
            self._client.disconnect()
            await asyncio.wait([self._lost], timeout=1)
        if socket := self._client.socket():
            self._loop.remove_reader(socket)
            self._loop.remove_writer(socket)
            socket.close()
        self._client.on_socket_close = self._client.on_socket_unregister_write = None

    async def _await(self, answer: asyncio.Future[Any]) -> None:
        await asyncio.wait([answer, self._lost], timeout=ANSWER_S, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            self._lose(f"no answer in {ANSWER_S} s")
            raise ConnectionError(self._lost.result())

    def _guard(self, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception as error:  # noqa: BLE001 - paho passes on whatever a packet or callback causes
            self._lose(repr(error))

    def _lose(self, reason: str) -> None:
        with suppress(asyncio.InvalidStateError):
            self._lost.set_result(reason)

    def _on_connect(
        self, _c: Client, _d: object, _f: object, reason: ReasonCode, given: Properties | None
    ) -> None:
        if reason == UNSUPPORTED_VERSION:
            self._lose(f"{reason}; for a broker without MQTT 5, set `mqtt.protocol` to 3.1.1")
        elif reason.is_failure:
            self._lose(f"{reason}; check `mqtt.user` and `mqtt.password`")
        else:
            self._in_flight = asyncio.Semaphore(min(getattr(given, "ReceiveMaximum", 65535), MOST_IN_FLIGHT))
            self._accepted.set_result(None)

    def _on_disconnect(self, _c: Client, _d: object, _f: object, reason: ReasonCode, _p: object) -> None:
        self._lose(f"the connection ended ({reason})")

    def _on_publish(self, _c: Client, _d: object, mid: int, reason: ReasonCode, _p: object) -> None:
        if answer := self._answers.pop(mid, None):
            answer.set_result(reason)


@asynccontextmanager
async def connect(
    broker: Broker, settings: Mqtt, client_id: str, will: tuple[str, str] | None = None
) -> AsyncIterator[Connection]:
    protocol = MQTTv5 if settings.protocol == "5" else MQTTv311
    client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=protocol, reconnect_on_failure=False)
    if settings.user:
        client.username_pw_set(settings.user, settings.password or None)
    if broker.tls:
        try:
            client.tls_set_context(ssl.create_default_context(cafile=settings.ca or None))
        except OSError as error:
            raise OSError(f"`mqtt.ca` ({settings.ca}) cannot be used: {error}") from None
    if will:
        client.will_set(*will, qos=1, retain=True)
    connection = Connection(client)
    try:
        await connection.open(broker)
        yield connection
    finally:
        await connection.close()
