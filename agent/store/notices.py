"""Alerts, which cannot wait, and notices, which can. Each is given once."""

import time
from datetime import datetime
from typing import Literal

import msgspec

from agent.store import outbox
from agent.store.database import Store

Topic = Literal["alert", "notice"]


class Notice(msgspec.Struct, frozen=True):
    """`id` names the occasion, among all people's: a second notice with the same one is not given."""

    id: str
    time: datetime
    kind: str
    text: str


def give(store: Store, person_id: int | None, notice: Notice, topic: Topic = "notice") -> bool:
    with store.write():
        is_new = store.change(
            """INSERT INTO notices SELECT ?1, ?, ?, ?, ?, ?, ?
            WHERE ?1 IS NULL OR ?1 IN (SELECT id FROM people) ON CONFLICT DO NOTHING""",
            *(person_id, topic, notice.id, notice.time.isoformat(), notice.kind, notice.text, time.time()),
        )
        if is_new:
            outbox.put(store, person_id, topic, notice)
    return bool(is_new)


def given(store: Store, person_id: int | None, topic: Topic, since: float = 0) -> list[Notice]:
    query = "SELECT * FROM notices WHERE person_id IS ? AND topic = ? AND given_at >= ? ORDER BY given_at"
    return store.rows(Notice, query, person_id, topic, since)
