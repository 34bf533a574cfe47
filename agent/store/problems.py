"""What is wrong just now with each part of the daemon, for `status`."""

import time

from agent.store.database import Store


def report(store: Store, part: str, text: str | None) -> None:
    """None says that the part works again."""
    if text is None:
        store.change("DELETE FROM problems WHERE part = ?", part)
    else:
        query = "INSERT INTO problems VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET text = excluded.text"
        store.change(query, part, text.encode(errors="replace").decode(), time.time())  # names of files


def current(store: Store) -> dict[str, str]:
    return dict(store.execute("SELECT part, text FROM problems ORDER BY since"))


def clear(store: Store) -> None:
    store.change("DELETE FROM problems")
