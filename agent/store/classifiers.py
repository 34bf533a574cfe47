"""The classifiers that a researcher has installed, and the results that they left."""

import msgspec

from agent.store import people
from agent.store.database import Store

TOPIC = "research/"


class Installed(msgspec.Struct, frozen=True):
    name: str
    card: str
    onnx: bytes


def installed(store: Store) -> list[Installed]:
    return store.rows(Installed, "SELECT * FROM classifiers ORDER BY name")


def install(store: Store, classifier: Installed) -> None:
    with store.write():
        store.change(
            "INSERT OR REPLACE INTO classifiers VALUES (?, ?, ?)", *msgspec.structs.astuple(classifier)
        )
        _touch_everyone(store)


def uninstall(store: Store, name: str) -> bool:
    with store.write():
        if removed := store.change("DELETE FROM classifiers WHERE name = ?", name):
            forget_uninstalled(store)
            _touch_everyone(store)
    return bool(removed)


def forget_uninstalled(store: Store) -> None:
    stale = (
        f"FROM results WHERE name GLOB '{TOPIC}*' AND name NOT IN (SELECT '{TOPIC}' || name FROM classifiers)"
    )
    if store.value(f"SELECT 1 {stale}"):
        store.change(f"DELETE {stale}")


def _touch_everyone(store: Store) -> None:
    for person in people.everyone(store):
        people.touch(store, person.id)
