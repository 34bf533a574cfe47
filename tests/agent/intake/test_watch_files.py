"""A watch's files across clock changes, chained together, and beside other sources."""

from datetime import datetime

import pytest

from simulators.fit_writer import FIT_EPOCH, FitWriter
from tests.support.files import (
    APPLE_PHONE,
    MONITORING,
    MORNING,
    RECORD,
    activity,
    apple_export,
    apple_record,
    bring,
    exported,
)

EVENT, MONITORING_INFO = 21, 103


def counters(totals, serial=1):
    """Running totals by local time. The file states the offset of its first row."""
    first = datetime.fromisoformat(next(iter(totals)))
    start = first.timestamp() - 60
    fit = FitWriter(32, start, serial)
    fit.write_at(start, MONITORING_INFO, (0, "I", start - FIT_EPOCH + first.utcoffset().total_seconds()))
    for time, total in totals.items():
        fit.write_at(datetime.fromisoformat(time).timestamp(), MONITORING, (3, "I", total), (5, "B", 6))
    return fit.finish()


def test_the_day_ends_at_midnight_when_the_clocks_change_within_a_file(cli, tmp_path):
    totals = {"2025-10-26T01:00+02": 50, "2025-10-27T00:00+01": 9000, "2025-10-27T08:00+01": 700}
    bring(cli, tmp_path / "in", {"a.fit": counters(totals)})
    assert exported(cli, "steps") == [("2025-10-26", 9000), ("2025-10-27", 700)]


def test_chained_files_keep_their_own_offsets(cli, tmp_path):
    abroad = counters({"2025-03-04T20:00-05": 8000, "2025-03-05T00:00-05": 9000, "2025-03-05T08:00-05": 700})
    bring(cli, tmp_path / "in", {"a.fit": counters({"2025-03-04T10:00+01": 3000}) + abroad})
    assert exported(cli, "steps") == [("2025-03-04", 9000), ("2025-03-05", 700)]


def test_a_walk_between_two_totals_is_not_added_to_the_phones(cli, tmp_path):
    watch = counters({"2025-03-04T10:00+01": 0, "2025-03-04T10:15+01": 1500, "2025-03-04T10:30+01": 3000})
    walks = [("10:01", "10:29", 2900), ("15:00", "15:10", 500)]
    phone = apple_export(*(apple_record("StepCount", APPLE_PHONE, *walk) for walk in walks))
    bring(cli, tmp_path / "in", {"a.fit": watch, "export.xml": phone})
    assert exported(cli, "steps") == [("2025-03-04", 3500)]


def test_a_watch_on_a_shelf_leaves_the_walk_to_the_phone(cli, tmp_path):
    watch = counters({"2025-03-04T10:00+01": 100, "2025-03-04T10:15+01": 100})
    phone = apple_export(apple_record("StepCount", APPLE_PHONE, "10:02", "10:12", 900))
    bring(cli, tmp_path / "in", {"a.fit": watch, "export.xml": phone})
    assert exported(cli, "steps") == [("2025-03-04", 1000)]


def test_two_watches_count_one_walk_once(cli, tmp_path):
    one = counters({"2025-03-04T10:00+01": 0, "2025-03-04T10:15+01": 1500, "2025-03-04T10:30+01": 3000})
    other = counters({"2025-03-04T10:01+01": 0, "2025-03-04T10:14+01": 1400, "2025-03-04T10:29+01": 2950}, 2)
    bring(cli, tmp_path / "in", {"a.fit": one, "b.fit": other})
    assert exported(cli, "steps") == [("2025-03-04", 3000)]


def test_the_time_between_chained_workouts_is_no_pause(cli, tmp_path):
    def workout(start):
        fit = FitWriter(4, start)
        for second, kind in [(0, 0), (60, 4), (120, 0), (180, 4)]:
            fit.write_at(start + second, RECORD, (3, "B", 140 if kind else 100))
            fit.write_at(start + second, EVENT, (0, "B", 0), (1, "B", kind))
        return fit.finish()

    bring(cli, tmp_path / "in", {"a.fit": workout(MORNING) + workout(MORNING + 86400)})
    assert exported(cli, "pauses") == [("2025-03-04T08:01:00+01:00", 60), ("2025-03-05T08:01:00+01:00", 60)]


def test_hours_of_lying_awake_do_not_cost_the_rest_of_the_night(cli, tmp_path):
    stages = [
        ("03T23:00", "04T02:00", "light"),
        ("04T02:00", "04T04:30", "awake"),
        ("04T04:30", "04T07:00", "rem"),
    ]
    rows = "".join(f"2025-03-{start},2025-03-{end},{stage}\n" for start, end, stage in stages)
    bring(cli, tmp_path / "in", {"sleep.csv": f"start,end,stage\n{rows}"})
    assert exported(cli, "sleep") == [("2025-03-04", 330)]


@pytest.mark.parametrize(
    "first",
    [activity([100]) + bytes(4), activity([100])[:4] + bytes(4) + activity([100])[8:-2]],
    ids=["padded", "size 0"],
)
def test_a_damaged_part_does_not_cost_the_parts_after_it(cli, tmp_path, first):
    summary = bring(cli, tmp_path / "in", {"a.fit": first + activity([90], MORNING + 60)})
    assert [bpm for _, bpm in exported(cli, "heart-rate")] == [100, 90]
    assert "damaged" in summary["warnings"][0]["text"]
