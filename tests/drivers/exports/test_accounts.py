"""What whole-account exports hold beyond the samples."""

import json

import pytest

from agent.store import days, minutes
from tests.support.files import (
    APPLE_CUFF,
    APPLE_WATCH,
    MORNING,
    activity,
    apple_export,
    apple_record,
    bring,
    exported,
    zipped,
)

EIGHT, ONE_PAST = "2025-03-04T08:00:00+01:00", "2025-03-04T08:01:00+01:00"


def download(cli, tmp_path, files):
    summary = bring(cli, tmp_path / "in", {"download.zip": zipped(files)})
    assert summary["refused"] == []
    return [each["text"] for each in summary["warnings"]]


def pressure(source, systolic, diastolic, correlated=True):
    halves = {"Systolic": systolic, "Diastolic": diastolic}
    both = "".join(apple_record(f"BloodPressure{k}", source, "08:00", "08:00", v) for k, v in halves.items())
    start = f'type="HKCorrelationTypeIdentifierBloodPressure" {source} startDate="2025-03-04 08:00:00 +0100"'
    return both + f"<Correlation {start}>{both}</Correlation>" * correlated


def test_apple_readings_of_one_minute_and_of_two_apps(cli, tmp_path):
    xml = apple_export(
        pressure(APPLE_CUFF, 131, 79),
        pressure(APPLE_CUFF, 122, 84),
        pressure('sourceName="Copying app"', 122, 84),
        pressure('sourceName="Aktiia"', 118, 70),
        pressure('sourceName="Old app"', 140, 90, correlated=False),
    )
    download(cli, tmp_path, {"apple_health_export/导出.xml": xml})
    assert [row[1:3] for row in exported(cli, "blood-pressure")] == [(122, 84), (131, 79), (140, 90)]


def test_apple_s_damage_costs_no_record(cli, tmp_path):
    xml = apple_export(
        '<Workout><WorkoutStatistics startDate="a" startDate="b"/></Workout>',
        apple_record("HeartRate", APPLE_WATCH.replace("Jo", "J\x0bo & Co"), "08:00", "08:00", 71),
        apple_record("HeartRateVariabilitySDNN", APPLE_WATCH, "08:05", "08:05", 45),
        apple_record("HeartRate", APPLE_WATCH, "08:01", "08:01", 72).replace("08:01:00", "8:01:00\u202fAM"),
        apple_record("HeartRate", APPLE_CUFF, "08:00", "08:00", 60),
        pressure(APPLE_CUFF, 131, 84),
        apple_record("HeartRate", APPLE_WATCH, "08:02", "08:02", 73),
    )
    files = {
        "export.xml": xml[:-20],
        "electrocardiograms/ecg.csv": "Name,Jo\n800\n900",
        "export_cda.xml": "<a/>",
    }
    warnings = download(cli, tmp_path, {f"apple_health_export/{name}": text for name, text in files.items()})
    assert exported(cli, "heart-rate") == [(EIGHT, 71), (ONE_PAST, 72)]
    assert exported(cli, "blood-pressure") == [(EIGHT, 131, 84, 60)]
    assert warnings == ["is cut short; took every whole record"]


def test_apple_records_across_blocks(cli, store, person, tmp_path):
    padded = APPLE_WATCH + f' note="{"x" * 2000}"'
    clock = [f"{hour:02}:{minute:02}" for hour in range(24) for minute in range(60)]
    download(
        cli, tmp_path, {"e.xml": apple_export(*(apple_record("StepCount", padded, t, t, 2) for t in clock))}
    )
    assert exported(cli, "steps") == [("2025-03-04", 2880)]


def samsung(table, *lines):
    return {f"samsunghealth_jo_1/{table}.1.csv": "\n".join([f"\ufeff{table},7006003,3", *lines])}


def test_samsung(cli, store, person, tmp_path):
    when = "2025-03-04 07:00:00.000,UTC+0100"
    bins = [
        {"heart_rate": 70 + n, "heart_rate_max": 90, "start_time": (MORNING + 60 * n) * 1000} for n in (0, 1)
    ]
    warnings = download(
        cli,
        tmp_path,
        samsung(
            "com.samsung.shealth.blood_pressure",
            "start_time,time_offset,calibration_id,diastolic,systolic",
            f"{when},,84.0,131.0,",
            f"{when},1f2e,70.0,115.0,",
        )
        | samsung(
            "com.samsung.shealth.tracker.heart_rate", "start_time,time_offset,heart_rate", f"{when},75.0,"
        )
        | samsung(
            "com.samsung.shealth.tracker.pedometer_step_count",
            "start_time,time_offset,count,speed,deviceuuid",
            f"{when},90,1.2,phone,",
            f"{when},90,1.2,watch,",
        )
        | samsung(
            "com.samsung.shealth.sleep",
            "start_time,time_offset,end_time,efficiency",
            "2025-03-03 22:00:00.000,UTC+0100,2025-03-04 04:40:00.000,90.0,",
        )
        | samsung("com.samsung.shealth.sleep_goal", "start_time,end_time", "1,2,")
        | {
            "samsunghealth_jo_1/jsons/a.binning_data.json": json.dumps(bins),
            "samsunghealth_jo_1/jsons/b.json": "[]",
        },
    )
    assert warnings == ["left out 1 cuffless estimate(s) of the watch"]
    assert exported(cli, "blood-pressure") == [(EIGHT, 131, 84, None)]
    assert exported(cli, "heart-rate") == [(EIGHT, 70), (ONE_PAST, 71)]
    assert (exported(cli, "steps"), exported(cli, "sleep")) == ([("2025-03-04", 90)], [("2025-03-04", 360)])
    assert minutes.read(store, person.id, MORNING, MORNING + 60)["speed_mps"].tolist() == [1.2]


def test_garmin(cli, store, person, tmp_path):
    night = {
        "sleepStartTimestampGMT": "2025-03-03T22:00:00.0",
        "sleepEndTimestampGMT": "2025-03-04T06:00:00.0",
        "calendarDate": "2025-03-04",
        "deepSleepSeconds": 3600,
        "lightSleepSeconds": 18000,
        "remSleepSeconds": 5400,
        "awakeSleepSeconds": 1800,
    }
    summaries = [
        {"calendarDate": "2025-03-04", "totalSteps": 8341, "restingHeartRate": 52},
        {"totalSteps": None},
    ]
    files = {
        "DI-Connect-Aggregator/UDSFile_1.json": json.dumps(summaries),
        "DI-Connect-Wellness/1_sleepData.json": json.dumps([{"retro": False}, night]),
        "DI-Connect-User/user_profile.json": "{}",
        "DI-Connect-Uploaded-Files/UploadedFiles_0-_Part1.zip": zipped({"1.fit": activity([120])}),
    }
    download(cli, tmp_path, {f"DI_CONNECT/{name}": content for name, content in files.items()})
    assert (exported(cli, "steps"), exported(cli, "sleep")) == ([("2025-03-04", 8341)], [("2025-03-04", 450)])
    assert exported(cli, "heart-rate") == [(EIGHT, 120)]
    assert [value for _, value in days.stated(store, person.id, "resting_hr").values()] == [52]


def test_fitbit_s_csv_wins_over_its_json(cli, store, person, tmp_path):
    counts = json.dumps([{"dateTime": f"03/0{day}/25 07:00:00", "value": "130"} for day in (3, 4)])
    rates = [{"dateTime": "03/04/25 07:00:00", "value": {"bpm": 99, "confidence": 1}}]
    beats = "timestamp,beats per minute\n2025-03-04T07:00:00Z,70.0\n2025-03-04T07:00:05Z,74.0\n"
    files = {
        "Global Export Data/steps-2025-03-01.json": counts,
        "Global Export Data/distance-2025-03-01.json": counts.replace("130", "9000"),
        "Global Export Data/heart_rate-2025-03-04.json": json.dumps(rates),
        "Physical Activity_GoogleData/steps_2025-03-01.csv": "timestamp,steps,data source\n"
        "2025-03-04T07:00:00Z,84,Luxe",
        "Physical Activity_GoogleData/heart_rate_2025-03-04.csv": beats,
        "Physical Activity_GoogleData/daily_resting_heart_rate.csv": beats.replace("T07", "T00"),
    }
    download(cli, tmp_path, {f"Takeout/Fitbit/{name}": content for name, content in files.items()})
    assert exported(cli, "steps") == [("2025-03-03", 130), ("2025-03-04", 84)]
    assert [bpm for _, bpm in exported(cli, "heart-rate")] == [70, 74]
    assert minutes.read(store, person.id, 0, 2**32)["heart_rate"].tolist() == [72]


def test_fitbit_s_steps_saved_again_still_count_once(cli, tmp_path):
    rows = "Steps\n\nData Source;Timestamp;Steps\nLuxe;2025-03-04T07:00:00Z;84\nPhone;2025-03-04T07:00:03Z;51"
    download(cli, tmp_path, {"mine.csv": rows})
    assert exported(cli, "steps") == [("2025-03-04", 84)]


def test_withings(cli, tmp_path):
    raw = f'start,duration,value\n{EIGHT},"[60,60]","[70,71]"\n2025-03-04T09:00:00+01:00,[1],[72]\n'
    files = {
        "raw_hr_hr.csv": raw,
        "raw_tracker_distance.csv": raw.replace("7", "9"),
        "aggregates_distance.csv": "date,value\n2025-03-04,5000",
        "weight.csv": 'Date,"Weight (kg)"\n"2025-03-04 07:00:00",81.4',
        "sleep.csv": 'from,to,"light (s)","deep (s)"\n'
        "2025-03-03T23:00+01:00,2025-03-04T02:00+01:00,7200,3000\n"
        "2025-03-04T02:40+01:00,2025-03-04T07:00+01:00,12000,3000\n"
        "2025-03-05T14:00+01:00,2025-03-05T15:00+01:00,3000,0",
    }
    download(cli, tmp_path, files)
    assert exported(cli, "heart-rate") == [(EIGHT, 70), (ONE_PAST, 71), ("2025-03-04T09:00:00+01:00", 72)]
    assert (exported(cli, "steps"), exported(cli, "sleep")) == ([], [("2025-03-04", 420)])


def test_rr_text_and_exercise_tests_are_recognised(cli, store, person, tmp_path, reference):
    files = {"2025-03-04 08-00-00.txt": "800\n810\n790\n"}
    download(cli, tmp_path, files | {"lab": (reference / "cpet/cortex_step.xlsx").read_bytes()})
    assert [value for _, value in exported(cli, "rr")] == [800, 810, 790]
    assert store.value("SELECT count(*) FROM exercise_tests") == 1


@pytest.mark.parametrize(
    "header",
    [
        'von,bis,"leicht (s)","tief (s)","rem (s)","wach (s)"',
        "Début,Fin,léger (s),profond (s),rem (s),éveillé (s)",
    ],
)
def test_withings_in_the_accounts_language(cli, tmp_path, header):
    night = "2025-03-03T23:00:00+01:00,2025-03-04T07:00:00+01:00,14400,7200,3600,600"
    files = {
        "sleep.csv": f"{header}\n{night}\n",
        "aggregates_steps.csv": "Datum,Wert\n2025-03-04,8123\n",
        "raw_hr_hr.csv": "Start,Dauer,Wert\n2025-03-04T08:00:00+01:00,[60],[61]\n",
    }
    bring(cli, tmp_path / "in", files)
    assert exported(cli, "sleep") == [("2025-03-04", 420)]
    assert exported(cli, "steps") == [("2025-03-04", 8123)]
    assert exported(cli, "heart-rate") == [("2025-03-04T08:00:00+01:00", 61)]


def test_two_phones_of_one_name_count_a_walk_once(cli, tmp_path):
    def walk(model, start, end):
        source = f'sourceName="iPhone" device="model:iPhone, hardware:iPhone{model},2, software:18.1"'
        return apple_record("StepCount", source, start, end, 600)

    both = apple_export(walk(14, "07:05", "07:15"), walk(16, "07:06", "07:14"))
    bring(cli, tmp_path / "in", {"export.xml": both})
    assert exported(cli, "steps") == [("2025-03-04", 600)]


@pytest.mark.parametrize("cell", ["#VALUE!", "72OO0", "-7200"])
def test_a_withings_night_with_an_unreadable_stage_is_unknown(cli, tmp_path, cell):
    table = (
        'from,to,"light (s)","deep (s)","rem (s)"\n'
        f"2025-03-03T23:00:00+01:00,2025-03-04T07:00:00+01:00,14400,{cell},3600\n"
        "2025-03-04T23:00:00+01:00,2025-03-05T07:00:00+01:00,14400,7200,\n"
    )
    (warning,) = download(cli, tmp_path, {"sleep.csv": table})
    assert "skipped 1 row" in warning
    assert exported(cli, "sleep") == [("2025-03-05", 360)]


DASHBOARD = """Body
Date,Weight,BMI,Fat
"2025-03-04","81","25","0"

Activities
Date,Calories Burned,Steps,Distance,Floors,Minutes Sedentary
"2025-03-04","2,410","10,432","7.5","3","700"

Sleep
Start Time,End Time,Minutes Asleep,Minutes Awake,Number of Awakenings,Time in Bed,Minutes REM Sleep
"2025-03-04 2:00PM","2025-03-04 2:50PM","45","5","1","50","N/A"
"2025-03-03 11:10PM","2025-03-04 6:40AM","412","38","4","450","90"
"""


def test_fitbit_s_dashboard_gives_steps_and_sleep(cli, tmp_path):
    assert download(cli, tmp_path, {"fitbit_export.csv": DASHBOARD}) == []
    assert exported(cli, "steps") == [("2025-03-04", 10_432)]
    assert exported(cli, "sleep") == [("2025-03-04", 412)]


def test_a_section_that_is_not_understood_is_named(cli, tmp_path):
    table = DASHBOARD.replace("Minutes Asleep", "Minutes dormies")
    (warning,) = download(cli, tmp_path, {"fitbit_export.csv": table})
    assert "unknown columns (Start Time, End Time, Minutes dormies" in warning


def test_garmin_s_web_api_gives_each_reading_in_its_own_zone(cli, tmp_path):
    measurements = [
        {
            "systolic": 131,
            "diastolic": 84,
            "pulse": 62,
            "measurementTimestampLocal": "2025-03-04T02:00:00.0",
            "measurementTimestampGMT": "2025-03-04T07:00:00.0",
        },
        {"systolic": 122, "diastolic": 79, "pulse": None, "measurementTimestampGMT": "2025-03-04T07:01:00.0"},
    ]
    answer = {
        "from": "2025-03-01",
        "measurementSummaries": [{"highSystolic": 131, "measurements": measurements}],
    }
    assert download(cli, tmp_path, {"bp.json": json.dumps(answer)}) == []
    assert exported(cli, "blood-pressure") == [
        ("2025-03-04T02:00:00-05:00", 131, 84, 62),
        (ONE_PAST, 122, 79, None),
    ]


@pytest.mark.parametrize(
    ("title", "ending"),
    [("{},1,3", "\r"), ("sep=,\n{},1,3", "\n"), ("{}, 1, 3", "\n"), ("", "\n")],
)
def test_samsung_s_times_stay_utc_in_a_table_that_was_saved_again(cli, tmp_path, title, ending):
    table = "com.samsung.health.blood_pressure"
    header = ",".join(f"{table}.{name}" for name in ("start_time", "time_offset", "systolic", "diastolic"))
    lines = [title.format(table), header, "2025-03-04 07:00:00.000,UTC+0100,131,84,"]
    download(cli, tmp_path, {"pressure.csv": ending.join(lines)})
    assert exported(cli, "blood-pressure") == [(EIGHT, 131, 84, None)]


def test_samsung_s_counts_with_thousands_and_an_unreadable_stage(cli, tmp_path):
    files = {
        "steps.csv": "com.samsung.shealth.step_daily_trend;1;3\n"
        "day_time;source_type;count\n2025-03-04;-2;7.445",
        "stages.csv": "com.samsung.health.sleep_stage,1,3\nstart_time,end_time,stage\n"
        '2025-03-03 22:00,2025-03-04 04:00,"40,002"\n2025-03-04 04:00,2025-03-04 05:00,#REF!',
    }
    assert download(cli, tmp_path, files) == ["skipped 1 row(s) without a start, a later end and a stage"]
    assert exported(cli, "steps") + exported(cli, "sleep") == [("2025-03-04", 7445), ("2025-03-04", 360)]
