import time

import pytest

from simulators.person import VirtualPerson
from simulators.watch import monitoring_file

DESCRIPTION = """<?xml version="1.0" encoding="UTF-8"?>
<Device xmlns="http://www.garmin.com/xmlschemas/GarminDevice/v2">
<Model><Description>Forerunner 255</Description></Model><Id>{}</Id></Device>"""


def plug_in(mount, serial, top="GARMIN"):
    files = {
        "GarminDevice.xml": DESCRIPTION.format(serial).encode(),
        "Monitor/M1234567.FIT": monitoring_file(VirtualPerson(1, 3, time.time()), 0),
        "Activity/2026-03-01-08-00-00.fit": b"a run",
        "Courses/someone-elses.fit": b"a plan",
    }
    for name, data in files.items():
        (mount / top / name).parent.mkdir(parents=True, exist_ok=True)
        (mount / top / name).write_bytes(data)
    return mount / top


def inbox(tmp_path, slug):
    return [path for path in (tmp_path / "data/inbox" / slug).rglob("*") if path.is_file()]


@pytest.mark.parametrize("top", ["GARMIN", "Garmin", "Primary/GARMIN", "Internal Storage/GARMIN"])
def test_new_files_reach_the_owners_inbox_once(cli, tmp_path, top):
    cli("person", "add", "Al")
    cli("person", "add", "Bo")
    folder = plug_in(tmp_path / "watch", 3305091776, top)
    cli("garmin", "claim", 3305091776, "--person", "bo")
    assert "Copied 2 new" in cli("garmin", "copy", tmp_path / "watch").stdout
    assert "Copied 0 new" in cli("garmin", "copy", tmp_path / "watch").stdout
    (folder / "Activity/2026-03-01-08-00-00.fit").write_bytes(b"a longer run")
    assert "Copied 1 new" in cli("garmin", "copy", tmp_path / "watch").stdout
    assert (len(inbox(tmp_path, "al")), len(inbox(tmp_path, "bo"))) == (0, 3)
    cli("import", tmp_path / "data/inbox/bo", "--person", "bo")
    assert cli.export("steps", "--person", "bo")


def test_a_guests_watch_is_left_alone(cli, person, tmp_path):
    plug_in(tmp_path / "guest", 77)
    assert "garmin claim 77" in cli("garmin", "copy", tmp_path / "guest", status=1).stderr
    assert "garmin claim 77" in cli("doctor", "daemon").stdout
    assert inbox(tmp_path, "me") == []
    cli("garmin", "claim")
    assert cli.json("garmin", "list")["garmins"] == [
        {"serial": "77", "model": "Forerunner 255", "person": "me"}
    ]
    cli("garmin", "forget", 77)
    cli("garmin", "copy", tmp_path / "guest", status=1)


@pytest.mark.parametrize(("serial", "reason"), [("../../x", "no serial number"), ("<", "damaged")])
def test_a_bad_description_is_refused(cli, tmp_path, serial, reason):
    plug_in(tmp_path / "watch", serial)
    assert reason in cli("garmin", "copy", tmp_path / "watch", status=1).stderr
