from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from drivers.exports.rr_text import read_rr_file, read_rr_text
from drivers.readings import Unreadable

HRM = "[Params]\nDate=20240601\nStartTime=7:30:00.5\nInterval={}\n\n[HRData]\n812\n1040\n790\n"


@pytest.mark.parametrize(
    "text",
    [
        "812\n1040\n790\n",
        "812\r\n1,040\r\n\r\n790",
        "# morning\nRR (ms)\n812\n1040\n790\n",
        "0.812\n1.04\n0.79\n",
        "0,812\n1,040\n0,790\n",
        "0.812 0.812\n1.852 1.040\n2.642 0.790\n",
        "0,000\t0,812\n0,812\t1,040\n1,852\t0,790\n",
        "0.812,0.812\n1.852,1.040\n2.642,0.790\n",
        "beat,RR,note\n1,812,\n2,1040,cough\n3,790,\n",
        HRM.format(238),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_spelling_gives_the_same_beats(text, encoding):
    beats = read_rr_text(text.encode(encoding))
    assert beats.rr_ms.tolist() == [812, 1040, 790]
    assert beats.elapsed_s.tolist() == pytest.approx([0.812, 1.852, 2.642])


def test_elapsed_time_keeps_a_gap():
    lines = [f"{0.8 * beat:.1f} 0.8" for beat in (*range(1, 10), *range(20, 29))]
    assert read_rr_text("\n".join(lines).encode()).elapsed_s[8:10].tolist() == [7.2, 16]


@pytest.mark.parametrize(
    "data",
    [
        b"time,rr_ms\n2024-06-01T07:30:00,812\n",
        b"120 80\n118 79\n",
        b"61\n62\n",
        b"Dear diary",
        bytes(range(256)),
        b"t,VO2,RR\n1,0.3,14\n",
    ],
)
def test_other_files_are_left_to_other_readers(data):
    assert read_rr_file(data, UTC) is None


def test_the_time_comes_from_the_file_or_from_its_name():
    zone = ZoneInfo("Europe/Helsinki")
    start = datetime(2024, 6, 1, 7, 30, tzinfo=zone).timestamp()
    rr = read_rr_file(HRM.format(238).encode(), zone).series["rr"]
    assert (rr.time[0] - start, rr.utc_offset[0]) == (pytest.approx(1.312), 10800)
    named = read_rr_file(b"812\n790\n", zone, "2024-06-01 07-30-00.txt").series["rr"]
    assert named.time[0] - start == pytest.approx(0.812)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("812\n790\n", "without a date"), (HRM.format(5), "beat by beat"), ("812\n790\noops\n801\n", "line 3")],
)
def test_a_refusal_names_its_cause(text, reason):
    with pytest.raises(Unreadable, match=reason):
        read_rr_file(text.encode(), UTC)
