"""Single timed values: a watch's step counters, resting heart rate, overnight HRV and the like."""

from itertools import repeat

import numpy as np

from agent.store import heart_days
from agent.store.database import Store
from agent.store.sources import Source, precedence, winners
from drivers.readings import ObservationKind, Series


def save(store: Store, source: Source, kind: ObservationKind, series: Series) -> None:
    if len(series):
        store.change_many(
            """INSERT INTO observations (person_id, source_id, kind, time, utc_offset, value)
            VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)""",
            zip(
                repeat(source.person_id),
                repeat(source.id),
                repeat(kind),
                series.time.tolist(),
                series.utc_offset.tolist(),
                series.value.tolist(),
            ),
        )
        if kind in ("timer_start", "timer_stop", "recovery_hr"):
            heart_days.mark(store, source.person_id, [(time, time) for time in series.time.tolist()])


def read(store: Store, person_id: int, kind: ObservationKind, start: float, end: float) -> Series:
    time, value, offset, source_ids = store.columns(
        """SELECT time, value, utc_offset, source_id FROM observations
        WHERE person_id = ? AND kind = ? AND time >= ? AND time < ? ORDER BY time""",
        *(person_id, kind, start, end),
    )
    return Series(time, value, offset.astype(np.int64))[winners(time, precedence(store, source_ids), 0)]
