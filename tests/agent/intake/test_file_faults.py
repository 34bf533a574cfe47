"""Faults that users of other importers met."""

import gzip
import os
from datetime import datetime

import pytest

from agent.store import minutes, pressure
from simulators.fit_writer import FitWriter
from tests.support.files import (
    APPLE_PHONE,
    APPLE_WATCH,
    MORNING,
    RECORD,
    activity,
    apple_export,
    apple_record,
    bring,
    exported,
    monitoring,
    zipped,
)

SESSION, HRV, SLEEP_LEVEL = 18, 78, 275


def values(cli, kind):
    return [value for _, value in exported(cli, kind)]


def test_padded_rr_values_are_all_read_and_anchored_after_a_pause(cli, tmp_path):
    fit = FitWriter(4, MORNING)
    for second, beats in [(0, [400, 410, 420, 430, 440]), (2, [500, 510]), (600, [700])]:
        fit.write_at(MORNING + second, RECORD, (3, "B", 120))
        fit.write(HRV, (0, "H", beats + [0xFFFF] * (5 - len(beats))))
    bring(cli, tmp_path / "in", {"run.fit": fit.finish()})
    rows = exported(cli, "rr")
    assert [value for _, value in rows] == [400, 410, 420, 430, 440, 500, 510, 700]
    assert datetime.fromisoformat(rows[-1][0]).timestamp() == pytest.approx(MORNING + 600, abs=2)


def test_heart_rates_of_0_and_255_are_missing(cli, tmp_path):
    bring(cli, tmp_path / "in", {"run.fit": activity([120, 255, 0, 121])})
    assert values(cli, "heart-rate") == [120, 121]


@pytest.mark.parametrize(
    ("damage", "whole"),
    [
        (lambda data: data[:4] + bytes(4) + data[8:-2], 3),
        (lambda data: data + b"left over", 3),
        (lambda data: data[:-4], 2),
    ],
    ids=["data size 0", "bytes after the end", "cut off"],
)
def test_a_damaged_file_gives_all_that_is_whole(cli, tmp_path, damage, whole):
    summary = bring(cli, tmp_path / "in", {"run.fit": damage(activity([120, 121, 122]))})
    assert values(cli, "heart-rate") == [120, 121, 122][:whole]
    assert "damaged" in summary["warnings"][0]["text"]


def test_a_field_that_is_shorter_than_its_type(cli, tmp_path):
    data = activity([120, 121])
    assert data.count(b"\x03\x01\x02") == 1
    bring(cli, tmp_path / "in", {"run.fit": data.replace(b"\x03\x01\x02", b"\x03\x01\x86")})
    assert values(cli, "heart-rate") == [120, 121]


def test_a_session_s_strides_neither_halve_nor_add_to_the_steps(cli, tmp_path):
    run = FitWriter(4, MORNING)
    run.write_at(MORNING, RECORD, (3, "B", 120))
    run.write_at(MORNING + 120, SESSION, (5, "B", 1), (10, "I", 160))
    bring(cli, tmp_path / "in", {"run.fit": run.finish(), "day.fit": monitoring([160, 320])})
    assert exported(cli, "steps") == [("2025-03-04", 320)]


def test_many_monitoring_files_are_skipped_by_content_the_second_time(cli, tmp_path):
    files = {f"{n}.FIT": monitoring([100 * n + 50, 100 * n + 100], MORNING + 120 * n) for n in range(300)}
    assert bring(cli, tmp_path / "in", files)["imported"] == 300
    again = bring(cli, tmp_path / "copy", {f"new-{name}": data for name, data in files.items()})
    assert (again["imported"], again["already_known"]) == (0, 300)
    assert exported(cli, "steps") == [("2025-03-04", 30_000)]


def test_sleep_without_stages_is_unknown(cli, tmp_path):
    fit = FitWriter(49, MORNING)
    for minute in (0, 30):
        fit.write_at(MORNING + 60 * minute, SLEEP_LEVEL, (0, "B", 1))
    summary = bring(cli, tmp_path / "in", {"sleep.fit": fit.finish()})
    assert "sleep is unknown" in summary["warnings"][0]["text"]
    assert exported(cli, "sleep") == []


def test_one_bad_file_among_many_is_named_and_the_rest_imported(cli, tmp_path):
    inner = zipped({"jo@example.org_1.fit": activity([103], MORNING + 3), "jo@example.org_2.fit": b"junk"})
    files = {
        "GARMIN/ACTIVITY/A.FIT": activity([101], MORNING + 1),
        "GARMIN/GarminDevice.xml": "<Device/>",
        "b.fit.gz": gzip.compress(activity([102], MORNING + 2)),
        "account.zip": zipped({"inner.zip": inner, "__MACOSX/._inner.zip": b"\0"}),
        "half.zip": inner[:40],
        "shopping.csv": "milk,2\n",
        "photo.jpg": b"\xff\xd8",
        os.fsdecode(b"caf\xe9.csv"): "",
    }
    summary = bring(cli, tmp_path / "in", files)
    assert values(cli, "heart-rate") == [101, 102, 103]
    named = sorted(each["file"].rpartition("/")[2] for each in summary["refused"])
    assert named == ["caf?.csv", "half.zip", "shopping.csv", "…_2.fit"]


def test_a_preamble_two_columns_of_time_and_rows_without_pressures(cli, tmp_path):
    table = "My log\nBorn,1970-01-01\n\nDate,Time,Sys,Dia\n2025-03-04,07:05,131,84\n2025-03-05,07:00,,\n"
    summary = bring(cli, tmp_path / "in", {"log.csv": table})
    assert exported(cli, "blood-pressure") == [("2025-03-04T07:05:00+01:00", 131, 84, None)]
    assert [each["text"][:16] for each in summary["warnings"]] == ["skipped 1 row(s)"]


def test_a_walk_that_phone_and_watch_logged_counts_once(cli, store, person, tmp_path):
    phone = [
        apple_record("StepCount", APPLE_PHONE, "08:00", "08:10", 950),
        apple_record("StepCount", APPLE_PHONE, "19:00", "19:04", 300),
        apple_record("StepCount", 'sourceName="Some app"', "00:00", "23:59", 1200),
    ]
    watch = apple_record("StepCount", APPLE_WATCH, "08:00", "08:10", 1000)
    bring(cli, tmp_path / "in", {"export.xml": apple_export(*phone, watch)})
    bring(
        cli, tmp_path / "in", {"later.xml": apple_export(watch), "day.fit": monitoring(range(100, 1001, 100))}
    )
    assert exported(cli, "steps") == [("2025-03-04", 1300)]
    assert minutes.read(store, person.id, MORNING + 300, MORNING + 420)["steps"].tolist() == [100, 100]


def test_a_watch_worn_for_minutes_gives_way_to_a_total_for_the_day(cli, tmp_path):
    bring(cli, tmp_path / "in", {"day.fit": monitoring([50, 90]), "steps.csv": "date,steps\n2025-03-04,8000"})
    assert exported(cli, "steps") == [("2025-03-04", 8000)]


def test_travel_and_both_changes_of_the_clock(cli, tmp_path):
    times = ["2025-03-30T01:30", "2025-03-30T03:30", "2025-06-01T07:00+09:00", "2025-10-26T02:30"]
    files = {
        "bp.csv": "\n".join(["time,systolic,diastolic", *(f"{time},131,84" for time in times)]),
        "hr.csv": "time,bpm\n2025-03-30T01:59,60\n2025-03-30T03:00,61\n2025-10-26T02:30,62\n"
        "2025-10-26T03:00,63",
        "sleep.csv": "start,end,stage\n2025-10-25T23:00,2025-10-26T07:00,light",
    }
    bring(cli, tmp_path / "in", files)
    assert [row[0][-6:] for row in exported(cli, "blood-pressure")] == [
        "+01:00",
        "+02:00",
        "+09:00",
        "+02:00",
    ]
    assert [row[0][-6:] for row in exported(cli, "heart-rate")] == ["+01:00", "+02:00", "+02:00", "+01:00"]
    assert exported(cli, "sleep") == [("2025-10-26", 540)]


def test_two_users_need_their_owners(cli, tmp_path):
    for name in ("anna", "bob"):
        cli("person", "add", name)
    table = {"log.csv": "User,Date,Sys,Dia\nBob,2025-03-04 07:05,131,84\nAnna,2025-03-04 07:09,122,79"}
    refused = bring(cli, tmp_path / "in", table, "--person=anna", status=1)["refused"]
    assert "(1 = anna, 2 = bob)" in refused[0]["text"]
    bring(cli, tmp_path / "in", table, "--user=1=anna", "--user=2=bob")
    assert [exported(cli, "blood-pressure", "--person", name)[0][1] for name in ("anna", "bob")] == [122, 131]


def test_a_wrong_order_of_dates_can_be_put_right(cli, tmp_path):
    table = {"log.csv": "Date,Sys,Dia\n03/04/2025 07:05,131,84"}
    assert "--dates dmy" in bring(cli, tmp_path / "in", table, status=1)["refused"][0]["text"]
    for order, day in [("dmy", "2025-04-03"), ("mdy", "2025-03-04")]:
        bring(cli, tmp_path / "in", table, "--dates", order)
        assert [row[0][:10] for row in exported(cli, "blood-pressure")] == [day]
    assert bring(cli, tmp_path / "in", table)["already_known"] == 1


def test_an_option_for_one_file_does_not_harm_the_others_in_its_folder(cli, store, person, tmp_path):
    files = {"clear.csv": "Date,Sys,Dia\n04/03/2025 07:05,131,84\n14/03/2025 07:05,122,79"}
    bring(cli, tmp_path / "in", files)
    cli("bp", "delete", pressure.readings(store, person.id)[1].id)
    bring(cli, tmp_path / "in", {"unclear.csv": "Date,Sys,Dia\n03/05/2025 07:05,140,90"}, "--dates=mdy")
    assert [row[0][:10] for row in exported(cli, "blood-pressure")] == ["2025-03-04", "2025-03-05"]


def test_flags_and_readings_without_a_time_come_back(cli, tmp_path):
    table = (
        "time,systolic,diastolic,pulse,irregular,movement,loose_cuff,bad_position\n"
        ",120,80,60,,,,\n,120,80,60,,,,\n2025-03-04T07:05:09+01:00,131,84,,True,False,True,False\n"
    )
    for copy in (table, table + "\n"):
        bring(cli, tmp_path / "in", {"log.csv": copy})
        assert cli("export", "blood-pressure").stdout == table


@pytest.mark.parametrize(
    ("totals", "steps"),
    [
        ([3000, 5000, 40, 900, 2000], 7000),
        ([5000, 0, 4000, 6000], 11_000),
        ([5000, 300], 5300),
        ([5000, 4990, 4995, 5100], 5100),
        ([5000, 0, 5100], 5100),
        ([30, 10, 20, 40], 40),
    ],
)
def test_a_step_counter_that_is_reset_or_steps_back(cli, tmp_path, totals, steps):
    bring(cli, tmp_path / "in", {"day.fit": monitoring(totals)})
    assert exported(cli, "steps") == [("2025-03-04", steps)]


@pytest.mark.parametrize("size", [1, 60, 101])
def test_a_header_that_states_too_small_a_size(cli, tmp_path, size):
    first, second = activity(range(100, 160)), activity([90, 91], MORNING + 600)
    summary = bring(
        cli, tmp_path / "in", {"run.fit": first[:4] + size.to_bytes(4, "little") + first[8:] + second}
    )
    assert "too small a size" in summary["warnings"][0]["text"]
    assert [bpm for _, bpm in exported(cli, "heart-rate")] == [*range(100, 160), 90, 91]


@pytest.mark.parametrize("year", [2095, 2126])
def test_a_fit_time_in_the_far_future_is_left_out(cli, tmp_path, year):
    fit = FitWriter(4, MORNING)
    for when, bpm in (MORNING, 100), ((year - 1970) * 31_556_952, 101), (MORNING + 2, 102):
        fit.write_at(when, RECORD, (3, "B", bpm))
    assert bring(cli, tmp_path / "in", {"run.fit": fit.finish()})["warnings"]
    assert [bpm for _, bpm in exported(cli, "heart-rate")] == [100, 102]


def test_a_table_s_times_in_the_far_future_are_not_believed(cli, tmp_path):
    files = {
        "bp.csv": "time,systolic,diastolic\n2025-03-04 08:00,131,84\n2095-03-05 08:00,122,79\n",
        "steps.csv": "date,steps\n2025-03-04,5000\n2095-03-05,6000\n",
        "sleep.csv": "start,end,stage\n2095-03-04 23:00,2095-03-05 07:00,light\n",
    }
    warnings = bring(cli, tmp_path / "in", files)["warnings"]
    assert ["future, up to 2095-03-05" in each["text"] for each in warnings] == [True] * 3
    assert [row[:2] for row in exported(cli, "blood-pressure")] == [
        (None, 122),
        ("2025-03-04T08:00:00+01:00", 131),
    ]
    assert (exported(cli, "steps"), exported(cli, "sleep")) == ([("2025-03-04", 5000)], [])


def test_a_change_of_zone_brings_no_reading_twice(cli, tmp_path):
    table = "time,systolic,diastolic,pulse\n2025-03-01 07:05,131,84,62\n"
    halves = [
        apple_record(f"BloodPressure{half}", APPLE_PHONE, "08:00", "08:00", value)
        for half, value in (("Systolic", 140), ("Diastolic", 90))
    ]
    bring(cli, tmp_path / "old", {"log.csv": table, "export.xml": apple_export(*halves)})
    before = exported(cli, "blood-pressure")
    cli("person", "set", "--timezone", "America/New_York")
    later = {"log.csv": table + "2025-03-20 07:05,131,84,62\n", "export.xml": apple_export(*halves, "")}
    bring(cli, tmp_path / "new", later)
    assert len(before) == 2
    assert exported(cli, "blood-pressure") == [*before, ("2025-03-20T07:05:00-04:00", 131, 84, 62)]
