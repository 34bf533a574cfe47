"""Keeps the broker up to date: the outbox, the retained results, and live heart rate."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from itertools import cycle

import msgspec

from agent.mqtt.connection import Broker, Connection, brokers, connect
from agent.mqtt.identity import identity
from agent.mqtt.retained import retained_messages
from agent.settings import Settings
from agent.store import outbox
from agent.store.database import Store
from agent.store.writer import Writer
from drivers.waiting import wait_for_event

log = logging.getLogger(__name__)

SHORTEST_WAIT_S, LONGEST_WAIT_S = 0.5, 10
REFUSED_WAIT_S = 10
ROUND = 50  # messages of one topic between two commits


class Publisher:
    def __init__(
        self, settings: Settings, store: Store, write: Writer, report: Callable[[str, str | None], None]
    ) -> None:
        self.changed = asyncio.Event()
        self.identity = identity(store, settings.mqtt)
        self._settings, self._home_assistant = settings.mqtt, settings.homeassistant
        self._store, self._write, self._report = store, write, report
        self._brokers = brokers(settings.mqtt)
        self._connection: Connection | None = None
        self._sent: dict[str, str] = {}
        self._refused: dict[str, tuple[float, str]] = {}

    def publish_live(self, topic: str, payload: object) -> None:
        if self._connection:
            self._connection.publish_live(self.identity.topic(topic), msgspec.json.encode(payload))

    async def run(self) -> None:
        wait, reasons = SHORTEST_WAIT_S, {}
        for broker in cycle(self._brokers):
            began = time.monotonic()
            try:
                await self._serve(broker)
            except OSError as error:
                reasons[broker] = f"{broker}: {error}"
            # One text for all brokers: each change of it is a line in the log and a write to the disk.
            self._report(
                "mqtt", f"No connection to the broker at {'; '.join(reasons.values())}. Messages wait."
            )
            wait = SHORTEST_WAIT_S if time.monotonic() - began > 60 else wait
            if broker is self._brokers[-1]:
                await asyncio.sleep(wait)
                wait = min(2 * wait, LONGEST_WAIT_S)

    async def _serve(self, broker: Broker) -> None:
        status = self.identity.topic("status")
        async with connect(
            broker, self._settings, self.identity.client_id, (status, "offline")
        ) as connection:
            log.info("Connected to %s; publishing under %s", broker, self.identity.topic(""))
            self._connection, self._sent, self._refused = connection, {}, {}
            if self._home_assistant.discovery:
                connection.subscribe(f"{self._home_assistant.prefix}/status", self._on_home_assistant)
            try:
                await _until_one_fails(connection.keep_alive(), self._publish_changes(connection))
            except asyncio.CancelledError:
                with suppress(OSError):  # a clean disconnect does not fire the will
                    async with asyncio.timeout(2):
                        await connection.publish(status, "offline", retain=True)
                raise
            finally:
                self._connection = None

    def _on_home_assistant(self, _topic: str, payload: bytes) -> None:
        if payload == b"online":
            self._sent.clear()
            self.changed.set()

    async def _publish_changes(self, connection: Connection) -> None:
        while True:
            self.changed.clear()
            self._refused = {topic: why for topic, why in self._refused.items() if why[0] > time.monotonic()}
            queues = defaultdict(list)
            for message in outbox.oldest(self._store, ROUND):
                queues[self.identity.topic(message.topic)].append(message)
            await self._retain(connection, {self.identity.topic("status"): "online"})
            await asyncio.gather(
                *(self._deliver(connection, topic, queue) for topic, queue in queues.items()),
                self._update_retained(connection),
            )
            refusals = "; ".join(f"{topic}: {reason}" for topic, (_, reason) in sorted(self._refused.items()))
            self._report("mqtt", f"The broker refuses {refusals}. The messages wait." if refusals else None)
            await wait_for_event(self.changed, REFUSED_WAIT_S if self._refused else None)

    async def _deliver(self, connection: Connection, topic: str, queue: list[outbox.Message]) -> None:
        """One at a time, so that a refused message is never overtaken."""
        accepted = []
        try:
            for message in queue:
                if not await self._send(connection, topic, message.payload, retain=False):
                    break
                accepted.append(message.id)
        finally:  # queued but not awaited here, or a full disk would keep the daemon from stopping
            removed = self._write(outbox.remove, accepted) if accepted else None
        if removed:
            await removed

    async def _update_retained(self, connection: Connection) -> None:
        wanted = retained_messages(self._store, self.identity, self._home_assistant)
        noted = outbox.retained_topics(self._store)
        if added := set(wanted) - noted:
            await self._write(outbox.note_retained, added, set())
        obsolete = noted - set(wanted)
        await self._retain(connection, wanted | dict.fromkeys(obsolete, ""))
        if cleared := {topic for topic in obsolete if self._sent.get(topic) == ""}:
            await self._write(outbox.note_retained, set(), cleared)

    async def _retain(self, connection: Connection, messages: dict[str, str]) -> None:
        for topic, payload in messages.items():
            if self._sent.get(topic) != payload and await self._send(connection, topic, payload, retain=True):
                self._sent[topic] = payload

    async def _send(self, connection: Connection, topic: str, payload: str, *, retain: bool) -> bool:
        if topic in self._refused:
            return False
        if reason := await connection.publish(topic, payload, retain=retain):
            self._refused[topic] = time.monotonic() + REFUSED_WAIT_S, reason
            return False
        return True


async def _until_one_fails(*jobs: Coroutine[object, object, None]) -> None:
    """A task group would swallow the order to stop when the broker goes at the same time, as at shutdown."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
