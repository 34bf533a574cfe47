"""Garmins that have been plugged in, and whose each is."""

import msgspec

from agent.store.database import Store


class Watch(msgspec.Struct, frozen=True):
    serial: str
    model: str
    person_id: int | None


def known(store: Store) -> list[Watch]:
    return store.rows(Watch, "SELECT * FROM watches ORDER BY rowid")


def note(store: Store, serial: str, model: str) -> Watch:
    query = "INSERT INTO watches VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET model = excluded.model"
    store.change(query, serial, model)
    return next(watch for watch in known(store) if watch.serial == serial)


def give(store: Store, serial: str, person_id: int) -> None:
    query = "INSERT INTO watches VALUES (?, 'Garmin', ?) ON CONFLICT DO UPDATE SET person_id = ?2"
    store.change(query, serial, person_id)


def forget(store: Store, serial: str) -> bool:
    return store.change("DELETE FROM watches WHERE serial = ?", serial) > 0
