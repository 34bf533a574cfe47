"""Whatever has happened to a file, it is imported or refused: never a crash."""

import io
import os
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.export import TABLES
from agent.intake.files import Importer
from tests.support.files import activity, monitoring, zipped

EXAMPLES = int(os.environ.get("MANGLED_EXAMPLES", 15))
SPLINTERS = [
    *b'0 9 99999999999999999999 1e99 - + . , ; : / " < > [ ] { } null nan Z \xff \x00'.split(),
    b"\n",
    b" ",
    b"",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 5), st.sampled_from(SPLINTERS) | st.binary(max_size=3)),
    min_size=1,
    max_size=5,
)
REFERENCE = Path(os.environ.get("CARDIOD_REFERENCE_DATA", "/nonexistent"), "exports")


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Date", "Sys", "Dia"])
    book.active.append(["2025-03-04 07:05", 131, 84])
    book.save(file)
    return file.getvalue()


SAMPLES = {
    "diary.txt": b"4 March 2025 7:05 pm 131/84 62\n14 March 2025 20:30 122/79 70",
    "wide.csv": b",Morning,,Evening,\nDate,Sys,Dia,Sys,Dia\n14/3/25,131,84,122,79",
    "minutes.csv": b"time,steps,heart_rate\n2025-03-04T07:05:00+01:00,90,70\n2025-03-04T07:06:00+01:00,0,71",
    "rr.csv": b"time,rr_ms\n2025-03-04T07:05:00.120Z,812.5\n2025-03-04T07:05:01.000Z,880",
    "days.csv": b"date,steps,sleep_start,sleep_end,sleep_minutes\n"
    b"2025-03-04,8341,2025-03-03T23:00,2025-03-04T06:00,400",
    "stages.csv": b"start,end,stage\n2025-03-03T23:00,2025-03-04T06:00,deep",
    "raw_tracker_steps.csv": b'start,duration,value\n2025-03-04T08:00:00+01:00,"[60,60]","[70,71]"',
    "heart_rate-1.json": b'[{"dateTime": "03/04/25 07:00:00", "value": {"bpm": 99}}]',
    "steps-1.json": b'[{"dateTime": "03/04/25 07:00:00", "value": "13"}]',
    "bins.json": b'[{"heart_rate_max": 80, "heart_rate": 70, "start_time": 1741071600000}]',
    "UDSFile_1.json": b'[{"calendarDate": "2025-03-04", "totalSteps": 8341, "deepSleepSeconds": 3600}]',
    "book.xlsx": workbook(),
    "files.zip": zipped({"a.fit": activity([120, 121])}),
    "day.fit": monitoring([50, 90]),
} | {path.name: path.read_bytes() for path in sorted(REFERENCE.rglob("*.*")) if path.name != "expected.json"}


@pytest.mark.parametrize("name", SAMPLES)
@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(edits=EDITS)
def test_mangled_file(store, person, name, edits):
    data = bytearray(SAMPLES[name])
    for thousandths, cut, splinter in edits:
        place = len(data) * (999 - thousandths) // 1000
        data[place : place + cut] = splinter
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data)
        assert Importer(store, person).run([Path(folder, name)]).files >= 1
    for kind in ("blood-pressure", "steps", "sleep"):
        list(TABLES[kind].rows(store, person.id))
