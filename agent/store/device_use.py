"""What the stored data says of a device: when it was used, and which of its readings wait for an owner."""

from agent.store.database import Store
from agent.store.sources import Source
from agent.times import DAY
from drivers.readings import NO_SLOT, Rank

OF_CUFF = "source_id IN (SELECT id FROM sources WHERE key = ?1 AND person_id IS NULL)"
OF_WATCH = f"""person_id = ?1 AND time BETWEEN ?2 AND ?3
    AND +source_id IN (SELECT id FROM sources WHERE person_id = ?1 AND rank = {Rank.WATCH:d})"""


def cuff_key(address: str) -> str:
    return f"cuff {address}"


def unassigned_by_slot(store: Store, address: str) -> dict[int, int]:
    query = f"""SELECT slot, count(*) FROM pressure_records
        WHERE {OF_CUFF} AND person_id IS NULL AND NOT deleted GROUP BY slot"""
    return dict(store.execute(query, cuff_key(address)))


def stamped_without_slot(store: Store, source: Source) -> set[tuple[str, float, float]]:
    """The stamp, to the minute, and the pressures of each record that named no user."""
    query = """SELECT substr(raw_stamp, 1, 16), systolic, diastolic FROM pressure_records
        WHERE source_id = ? AND slot = ? AND raw_stamp GLOB '*T*'"""
    return set(store.execute(query, source.id, NO_SLOT))


def cuff_days(store: Store, address: str, start: float, end: float) -> list[float]:
    """For each day on which it was used, the last time. Oldest first."""
    rows = f"""SELECT ifnull(time, received_at) AS used, utc_offset FROM pressure_records
        WHERE {OF_CUFF} AND used BETWEEN ?2 AND ?3"""
    return _last_of_each_day(store, rows, cuff_key(address), start, end)


def watch_days(store: Store, person_id: int, start: float, end: float) -> list[float]:
    """The same for all of a person's watches together, so that a new one silences no old one."""
    rows = f"""SELECT time AS used, utc_offset FROM minutes WHERE {OF_WATCH}
        UNION ALL SELECT time, utc_offset FROM observations WHERE {OF_WATCH}"""
    return _last_of_each_day(store, rows, person_id, start, end)


def _last_of_each_day(store: Store, rows: str, *parameters: object) -> list[float]:
    query = f"SELECT max(used) FROM ({rows}) GROUP BY CAST((used + utc_offset) / {DAY} AS INTEGER) ORDER BY 1"
    return [last for (last,) in store.execute(query, *parameters)]
