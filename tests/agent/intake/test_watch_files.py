"""A watch's files across clock changes, chained together, and beside other sources."""

from datetime import datetime

from simulators.fit_writer import FIT_EPOCH, FitWriter
from tests.support.files import MONITORING, bring, exported

MONITORING_INFO = 103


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
