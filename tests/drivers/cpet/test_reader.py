from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from drivers.cpet.exercise_test import Subject
from drivers.cpet.reader import read_exercise_test
from drivers.readings import Unreadable
from tests.support.exercise_tests import ramp, rows_of, text_of, without
from tests.support.workbooks import workbook

RAMP = ramp()
ROWS = rows_of(RAMP)
BERLIN = ZoneInfo("Europe/Berlin")


def read(rows, separator=",", encoding="utf-8"):
    return read_exercise_test(text_of(rows, separator).encode(encoding), BERLIN)


def assert_is_the_ramp(test):
    for channel, column in [
        ("time_s", "time"),
        ("vo2_ml_min", "VO2"),
        ("vco2_ml_min", "VCO2"),
        ("ve_l_min", "VE"),
    ]:
        assert test.breaths[channel] == pytest.approx(RAMP[column], abs=0.01)
    assert test.breaths["hr_bpm"] == pytest.approx(RAMP["HR"])


@pytest.mark.parametrize("title", ["Patient", "Proband", "Subject", "t"])
def test_the_table_is_found_by_its_own_header(title):
    assert_is_the_ramp(read([[title], [title, "7"], [], *ROWS]))


@pytest.mark.parametrize(
    "header",
    [
        ["t", "V'O2 (STPD)", "V'CO2", "V'E (BTPS)", "HF"],
        ["Temps", "V̇O₂", "V̇CO₂", "V̇E", "FC"],
        ["time_s", "vo2_ml_min", "vco2_ml_min", "ve_l_min", "heart_rate"],
        ["Time (s)", "VO2...5", "VCO2 [mL/min]", "VE BTPS", "HeartRate"],
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_columns_go_by_many_names(header, encoding):
    assert_is_the_ramp(read([header, *(row[:5] for row in ROWS[1:])], "\t", encoding))


@pytest.mark.parametrize(
    "written",
    [
        lambda s: f"{s // 60:.0f}:{s % 60:02.0f}",
        lambda s: f"00:{s // 60:02.0f}:{s % 60:02.0f},0",
        lambda s: f"{s // 60:.0f}:{s % 60:02.0f}:00",
        lambda s: f"{s / 60:.5f}",
        lambda s: f"{s / 86400:.10f}",
    ],
    ids=["minutes and seconds", "tenths", "taken for hours", "decimal minutes", "share of a day"],
)
def test_time_is_written_in_many_ways(written):
    assert_is_the_ramp(read(rows_of(RAMP | {"time": list(map(written, RAMP["time"]))}), ";"))


def test_litres_decimal_commas_and_thousands():
    litres = [f"{value / 1000:.3f}".replace(".", ",") for value in RAMP["VO2"]]
    grouped = [f"{value:,.0f}" for value in RAMP["VCO2"]]
    assert_is_the_ramp(read(rows_of(RAMP | {"VO2": litres, "VCO2": grouped}), "\t"))


def test_of_two_uptakes_without_units_the_absolute_one_is_taken():
    rows = rows_of({"VO2...4": RAMP["VO2"] / 70} | RAMP)
    assert_is_the_ramp(read(rows))


def test_names_over_two_rows_and_a_summary_below():
    header = [["TIME", "VO2", "VO2/", "VCO2", "VE", "HR"], ["", "STPD", "kg", "STPD", "BTPS", ""]]
    units = [["min", "L/min", "ml/kg/m", "L/min", "L/min", "bpm"], ["-----"] * 6]
    body = np.transpose(
        [RAMP["time"] / 60, RAMP["VO2"] / 1000, RAMP["VO2"] / 64, RAMP["VCO2"] / 1000, RAMP["VE"], RAMP["HR"]]
    )
    test = read_exercise_test(
        workbook([], [*header, *units, *body.tolist(), [], ["Max VO2", 3.0, "L/min"]]), UTC
    )
    assert_is_the_ramp(test)
    assert test.subject.weight_kg == 64


def test_time_cells_on_a_later_sheet():
    rows = [[time(0, *divmod(int(row[0]), 60)), *row[1:]] for row in ROWS[1:]]
    results = [["t", "VO2", "VCO2"], ["peak", 3000, 3400]]
    assert_is_the_ramp(read_exercise_test(workbook([], results, [ROWS[0], *rows]), UTC))


def test_repeated_times_stay_and_emptied_rows_go():
    emptied = [[""] * 8, ["500", "", "", "", "150"], ["501", "0", "0", "0", "150"], ["502", "-", "-", "-"]]
    test = read([*ROWS[:167], ROWS[166], *emptied, *ROWS[167:]])
    assert test.breaths["time_s"].tolist() == sorted([*RAMP["time"], RAMP["time"][165]])


def test_a_speed_is_in_kilometres_only_if_its_unit_is_known():
    miles = np.full(len(RAMP["time"]), 5.0)
    assert read(rows_of(RAMP | {"Speed (mph)": miles})).breaths["speed_kmh"][0] == pytest.approx(
        8.05, abs=0.01
    )
    assert "speed_kmh" not in read(rows_of(RAMP | {"Speed": miles})).breaths


def test_a_heart_rate_of_zero_is_missing():
    assert "hr_bpm" not in read(rows_of(RAMP | {"HR": RAMP["HR"] * 0})).breaths


@pytest.mark.parametrize("column", ["time", "VO2", "VCO2", "VE"])
def test_an_unknown_layout_names_the_missing_column(column):
    with pytest.raises(Unreadable, match=f"no column for {column}$"):
        read(rows_of(without(RAMP, column) | {"other": RAMP[column]}))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (ROWS[:1], "holds no values"),
        (ROWS[:5], "less than 30 s"),
        (ROWS + ROWS[1:], "starts again"),
        ([*ROWS, ["900000", *ROWS[1][1:]]], "limit of 6 hours"),
        (rows_of(RAMP | {"VO2": RAMP["VO2"] / 70}), "VO2 in mL/min or L/min"),
    ],
)
def test_what_cannot_be_one_test_is_refused(rows, reason):
    with pytest.raises(Unreadable, match=reason):
        read(rows)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"time,bpm\n1,60\n",
        b"Date,Time,VO2 Max\n2026-01-01,10:00,45\n",
        bytes(range(256)) + b"VO2",
        workbook([], [["time", "steps"]]),
    ],
    ids=["empty", "heart rate", "a watch's estimate", "binary", "workbook"],
)
def test_other_files_are_no_exercise_test(data):
    assert read_exercise_test(data, UTC) is None


def test_the_header_block_gives_the_subject_but_no_name():
    block = [["Last name:", "Muster"], ["Sex:", "F"], ["Height (in):", "65"], ["Weight:", "132 lb"]]
    block += [["Date of birth", "1980-05-20"], ["Test date:", "04/19/2019"], ["Test time:", "2:30 PM"]]
    test = read(block + ROWS)
    assert test.subject == Subject("female", 38, 165.1, 59.9)
    assert test.start == datetime(2019, 4, 19, 14, 30, tzinfo=BERLIN)
    assert "Muster" not in repr(test)


def test_an_ambiguous_date_is_not_guessed():
    test = read([["Test date", "03/04/2019"], *ROWS])
    assert test.start is None
    assert "03/04/2019" in test.warnings[0]


def test_spreadsheet_xml_may_skip_cells():
    def row(cells):
        first, *rest = (f"<Data>{cell}</Data></Cell>" for cell in cells)
        return f'<Row><Cell ss:Index="3">{first}{"".join(f"<Cell>{cell}" for cell in rest)}</Row>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    body = "".join(map(row, ROWS)).replace('<Cell ss:Index="3">', "<Cell/><Cell/><Cell>", 1)
    sheet = f"<Worksheet><Table>{body}</Table></Worksheet>"
    xml = f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'
    assert_is_the_ramp(read_exercise_test(xml.encode(), UTC))


def zan(names):
    lines = [
        "[person]",
        "geschlecht=W",
        "gewicht=58",
        "[parameter]",
        *(f"P=1,1000.0,{name}" for name in names),
        "[Data]",
    ]
    times = [*range(1000, 62_000, 3000), 5000]
    lines += [f"B{n}=1,{ms},2000,1900,1500,1200,1800,0" for n, ms in enumerate(times, 1)]
    return "\r\n".join([*lines, "[Start]", "Rest=0", "Warmup=0", "Load=20"]).encode("latin-1")


def test_zan_derives_ventilation_and_drops_leftover_rows():
    test = read_exercise_test(zan(["Zeit", "VO2", "VCO2", "Vin", "tin", "tex", "VLüfter"]), UTC)
    assert test.breaths["ve_l_min"].tolist() == [30] * 21
    assert test.breaths["phase"].tolist() == [0] * 7 + [2] * 14
    assert test.subject == Subject("female", weight_kg=58)
    with pytest.raises(Unreadable, match="column for Vin"):
        read_exercise_test(zan(["Zeit", "VO2", "VCO2", "Vex", "tin", "tex"]), UTC)


@pytest.mark.parametrize(
    ("clock", "rate"),
    [
        ("Time (hh:mm:ss.ms)", "HR (beats·min⁻¹)"),
        ("Tiempo", "FC (lpm)"),
        ("Zeit", "HF [S/min]"),
        ("Czas", "Tętno"),
    ],
)
def test_time_and_heart_rate_are_found_whatever_their_brackets_say(clock, rate):
    rows = [[f"00:0{minute}:00.0", "1000", "900", "30", "50", f"12{minute}"] for minute in range(9)]
    test = read([[clock, "VO2", "VCO2", "VE", "HR (% max)", rate], *rows])
    assert test.breaths["time_s"][-1] == 480
    assert test.breaths["hr_bpm"][-1] == 128
