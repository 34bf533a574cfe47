from datetime import UTC, datetime

from agent.store import sleep, sources
from drivers.readings import Rank, SleepStage

MIDNIGHT = datetime(2026, 5, 4, tzinfo=UTC).timestamp()


def test_later_stages_do_not_change_what_was_known_in_mid_night(store, person):
    watch = sources.source(store, person.id, "watch", Rank.WATCH)
    stages = [
        SleepStage(MIDNIGHT + hour * 3600, MIDNIGHT + (hour + 1) * 3600, 0, "light") for hour in range(8)
    ]
    sleep.save(store, watch, stages[:4])
    known = sleep.nights(store, person.id, end=MIDNIGHT + 4.5 * 3600)
    sleep.save(store, watch, stages[4:])
    assert sleep.nights(store, person.id, end=MIDNIGHT + 4.5 * 3600) == known
    assert [night.asleep_minutes for night in sleep.nights(store, person.id)] == [480]
