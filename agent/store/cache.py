"""SQLite's own cache, which by default grows to 2 MiB for each of the daemon's three connections."""

from agent.store.database import Store


def keep_small(store: Store) -> None:
    """The kernel caches the file anyway."""
    store.execute("PRAGMA cache_size = -256")
