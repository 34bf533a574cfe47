"""Diaries whose extra columns and rows must not pass for readings, times or pulses."""

import pytest

from drivers.readings import Unreadable
from tests.drivers.exports.test_pressure_tables import TWO, read, recording, workbook


@pytest.mark.parametrize("name", ["Presión de pulso", "Pression pulsée", "Polsdruk", "Пульсовое давление"])
def test_pulse_pressure_is_not_the_pulse(name):
    rows = "2025-03-04 07:05;131;84;47;62\n2025-03-14 20:30;122;79;43;70\n"
    assert read(f"Date;SYS;DIA;{name};Puls\n{rows}") == TWO


def test_a_lone_pulse_pressure_gives_no_pulse():
    rows = "".join(f"2025-03-0{day} 07:05;13{day};80;5{day}\n" for day in (1, 2, 3))
    assert [pulse for *_, pulse in read(f"Date;SYS;DIA;Polsdruk\n{rows}")] == [None] * 3


def test_words_about_the_pulse_are_not_the_pulse():
    assert read("Date,Sys,Dia,Pulse type,Pulse\n2025-03-04 07:05,131,84,Regular,62\n") == TWO[:1]


@pytest.mark.parametrize("name", ["Notes", "Meds", "Bemerkung"])
def test_a_remark_about_the_night_does_not_move_a_morning_reading(name):
    table = f"Date,Time,Sys,Dia,Pulse,{name}\n2025-03-04,7:05,131,84,62,bad night\n"
    assert read(table) == TWO[:1]


@pytest.mark.parametrize(
    ("morning", "evening"),
    [
        ("早上7:05", "晚上8:30"),
        ("7:05 morning", "8:30 evening"),
        ("7:05a", "8:30p"),
        ("7:05 früh", "8:30 abends"),
    ],
)
def test_a_word_beside_the_clock_says_which_half_of_the_day(morning, evening):
    rows = f"2025-03-04,{morning},131,84,62\n2025-03-14,{evening},122,79,70\n"
    assert read(f"Date,Time,Sys,Dia,Pulse\n{rows}") == TWO


@pytest.mark.parametrize(
    ("cell", "clock"), [("凌晨12:30", "00:30"), ("2:30 night", "02:30"), ("中午1:10", "13:10")]
)
def test_the_small_hours_and_midday(cell, clock):
    assert read(f"Date,Time,Sys,Dia\n2025-03-04,{cell},131,84\n")[0][0] == f"2025-03-04 {clock}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Mar 4, 2025 at 7:05:00\u202fAM", "Mar 14, 2025 at 8:30:00\u202fPM"),
        ("Tue Mar 04 2025 01:05:00 GMT-0500 (Eastern Standard Time)", "Mar 14 2025 8:30 PM"),
    ],
)
def test_march_needs_no_language_because_words_follow_it(first, second):
    assert read(f"Date;Sys;Dia;Pulse\n{first};131;84;62\n{second};122;79;70\n") == TWO


@pytest.mark.parametrize(
    "table",
    [
        'Date,Time,Sys,Dia,Pulse\n2025-03-04,7:05,131,84,62\n"Fri, March 14, 2025",,,,\n,20:30,122,79,70\n',
        'Time,Sys,Dia,Pulse\n" Mar 4, 2025",\n7:05 AM,131,84,62\n" Mar 14, 2025",\n8:30 PM,122,79,70\n',
        "Zeit;Sys;Dia;Puls\n04.03.2025\n07:05;131;84;62\n14.03.2025\n20:30;122;79;70\n",
        "March 4 2025\n7:05 131/84 62\nMarch 14 2025\n20:30 122/79 70\n",
        "As of May 1 2025\nTime,Date,Sys,Dia,Pulse\n7:05,2025-03-04,131,84,62\n20:30,2025-03-14,122,79,70\n",
    ],
)
def test_a_date_on_a_line_of_its_own_heads_the_rows_below(table):
    assert read(table) == TWO


@pytest.mark.parametrize("name", ["Member", "Naam", "Nom", "Nome", "Имя", "名前", "姓名"])
def test_a_column_of_names_keeps_people_apart(name):
    table = f"Date;{name};Sys;Dia\n2025-03-04 07:05;Anna;131;84\n2025-03-04 07:10;Bob;152;95\n"
    assert recording(table).slot_names == {1: "anna", 2: "bob"}


@pytest.mark.parametrize("header", ["", "Date,Sys,Dia\n"])
def test_sections_titled_by_user_keep_people_apart(header):
    table = f"User 1\nDate,Sys,Dia\n2025-03-04 07:05,131,84\n\nUser 2\n{header}2025-03-04 07:10,152,95\n"
    assert [(each.slot, each.systolic) for each in recording(table).pressures] == [(1, 131), (2, 152)]


def test_several_peoples_steps_are_refused():
    with pytest.raises(Unreadable, match="several people"):
        recording("date,person,steps\n2025-03-04,anna,5000\n2025-03-04,bob,9000\n")


@pytest.mark.parametrize(
    "summary", ["2025-03-14,Average,,126,81,66", "2025-03-14,20:30,Mittelwert,126,81,66"]
)
def test_a_dated_row_of_averages_is_no_reading(summary):
    rows = f"2025-03-04,7:05,1,131,84,62\n2025-03-14,20:30,2,122,79,70\n{summary}\n"
    assert read(f"Date,Time,No,Sys,Dia,Pulse\n{rows}") == TWO


def test_columns_called_max_and_min_are_not_dropped_for_the_pulse():
    with pytest.raises(Unreadable, match="--columns"):
        recording("Data;Ora;Max;Min;Battiti\n14/03/2025;7:05;131;84;62\n")


@pytest.mark.parametrize("cell", ["131/84/62 129/82/60", '"131/84 62, 129/82 60"', "131/84/62 (129/82/60)"])
def test_two_readings_in_one_cell_are_both_taken(cell):
    found = read(f"Date,Time,BP\n2025-03-04,7:05,{cell}\n2025-03-14,20:30,122/79/70\n")
    assert sorted(found) == [("2025-03-04 07:05", 129, 82, 60), *TWO]


@pytest.mark.parametrize("day", ["令和7年3月4日", "R7.3.4"])
def test_japanese_years_count_from_the_era(day):
    assert read(f"日付,時刻,最高血圧,最低血圧,脈拍\n{day},7:05,131,84,62\n") == TWO[:1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("04.03.25;07:05", "14.03.25;20:30"),
        ("Di, 4.03.25;7.05 Uhr", "Fr, 14.03.25;20.30 Uhr"),
        ("04.03.25 07:05;", "14.03.25 20.30.00;"),
    ],
)
def test_a_short_date_with_dots_is_no_time_of_day(first, second):
    assert read(f"Datum;Zeit;Sys;Dia;Puls\n{first};131;84;62\n{second};122;79;70\n") == TWO


@pytest.mark.parametrize(
    "rows",
    [
        "Date;Sys;Dia;Pulse\n2025-03-04 01:05 EST;131;84;62\n2025-03-14 3:30 PM EDT;122;79;70",
        "Date;Sys;Dia;Pulse\nTue Mar 04 15:05:00 JST 2025;131;84;62\nFri Mar 14 20:30:00 CET 2025;122;79;70",
        "Date;Time;Sys;Dia;Pulse\n2025-03-04;1:05 AM (EST);131;84;62\n2025-03-14;12:30 PM PDT;122;79;70",
        "Time;Time zone;Sys;Dia;Pulse\n2025-03-04 01:05;EST;131;84;62\n2025-03-14 15:30;EDT;122;79;70",
        "Time (EET);Sys;Dia;Pulse\n2025-03-04 08:05;131;84;62\n2025-03-14 21:30;122;79;70",
    ],
)
def test_a_zone_s_abbreviation_gives_its_offset(rows):
    assert read(rows) == TWO


def test_an_abbreviation_of_the_person_s_own_zone_means_that_zone():
    rows = "2025-07-04 07:05 CET;131;84\n2025-10-26 02:30 CEST;131;84\n2025-10-26 02:30 CET;131;84\n"
    times = [f"{each.time:%R%z}" for each in recording(f"Date;Sys;Dia\n{rows}").pressures]
    assert times == ["07:05+0200", "02:30+0200", "02:30+0100"]


def test_an_abbreviation_of_several_zones_is_refused():
    with pytest.raises(Unreadable, match="IST is the name of several zones"):
        recording("Date;Sys;Dia\n2025-03-04 07:05 IST;131;84\n")


@pytest.mark.parametrize("over", ["-", " – ", "x", " на ", " por "])
@pytest.mark.parametrize(("header", "gap"), [("Дата;Время;АД;Пульс\n", ";"), ("", " ")])
def test_other_signs_between_the_two_pressures(header, gap, over):
    rows = f"04-03-2025;07:05;131{over}84;62\n14-03-2025;20:30;122{over}79;70\n"
    assert read(header + rows.replace(";", gap)) == TWO


def test_pressures_with_an_unknown_sign_are_not_dropped_for_the_pulse():
    with pytest.raises(Unreadable, match="which columns hold the pressures"):
        recording("Date;Time;RR mm;Pulse\n2025-03-04;7:05;131 per 84;62\n")


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Year;Month;Day;Time", "2025;3;4;7:05", "2025;3;14;20:30"),
        ("Month;Day;Year;Hour;Minute", "March;4;25;7;5", ";14;;20;30"),
        ("Día;Mes;Año;Hora", "4;3;2025;7:05", "14;3;2025;20:30"),
        ("年;月;日;時;分", "2025;3;4;7;5", "2025;3;14;20;30"),
        ("Datum;Stunde;Minute", "4.3.2025;7;5", "14.3.2025;20;30"),
        ("Year;Month;Date;Time", "2025;3;2025-03-04;7:05", "2025;3;2025-03-14;20:30"),
    ],
)
def test_a_date_or_a_time_in_several_columns(header, first, second):
    assert read(f"{header};Sys;Dia;Pulse\n{first};131;84;62\n{second};122;79;70\n") == TWO


@pytest.mark.parametrize(
    ("high", "low", "pulse"),
    [
        ("Systolic", "Diastolic", "Heart rate"),
        ("blood_pressure_systolic", "blood_pressure_diastolic", "pulse"),
        ("HKQuantityTypeIdentifierBloodPressureSystolic", "BloodPressureDiastolic", "HeartRate"),
    ],
)
def test_a_row_for_each_value(high, low, pulse):
    kinds = {low: (84, 79), high: (131, 122), "Weight": (81, 80), pulse: (62, 70)}
    rows = [
        f"{kind},2025-04-01 10:00,{reading[0]},{value}\n"
        for kind, values in kinds.items()
        for reading, value in zip(TWO, values, strict=True)
    ]
    table = "type,creationDate,startDate,value\n" + "".join(rows)
    assert read(table) == TWO
    assert "left out 2 row(s)" in recording(table).warnings[0]


def test_a_pulse_in_its_own_row_is_not_given_to_the_wrong_reading():
    rows = [("BP", "131/84"), ("BP", "122/79"), ("Pulse", 70)]
    table = "Date,Type,Value\n" + "".join(f"2025-03-04,{kind},{value}\n" for kind, value in rows)
    assert [reading[1:] for reading in read(table)] == [(131, 84, None), (122, 79, None)]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Tension", "13,1/8,4", "122/79"),
        ("TA", "13.1 sur 8.4", "12.2 sur 7.9"),
        ("Systolique;Diastolique", "13,1;8,4", "12,2;7,9"),
        ("Sys (cmHg);Dia (cmHg)", "13,1;8,4", "12,2;7,9"),
    ],
)
def test_pressures_in_centimetres(header, first, second):
    rows = f"04/03/2025;7h05;{first};62\n14/03/2025;20h30;{second};70\n"
    assert read(f"Date;Heure;{header};Pouls\n{rows}") == TWO


def test_small_numbers_are_centimetres_only_where_people_count_in_them():
    assert read("Date;Tension\n14/03/2025 7h05;13/8\n")[0][1:3] == (130, 80)
    with pytest.raises(Unreadable):
        recording("Date;Sys;Dia\n14/03/2025 7:05;17;11\n")


def test_a_sheet_of_averages_counts_only_without_one_of_readings():
    readings = [["Date", "Sys", "Dia", "Pulse"], *TWO]
    averages = [["Month", "Avg sys", "Avg dia"], ["2025-03-01", 126, 82]]
    assert read(workbook(readings, averages)) == TWO
    assert read(workbook(averages)) == [("2025-03-01 12:00", 126, 82, None)]


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        ("Sistolik;Diyastolik;Nab\u0131z;Düzensiz kalp atisi;Vücut Hareketi", "Algilandi", "Algilanmadi"),
        ("SYS;DIA;Pulsação;Batimento irregular;Movimento corporal", "Detetado", "Não detetado"),
        ("SYS;DIA;脉搏;不规则脉波;身体移动", "检测到", "未检测到"),
        ("ซิสโตลิก;ไดแอสโตลิก;ชีพจร;หัวใจเต้นผิดปกติ;การเคลื่อนไหว", "ตรวจพบ", "ตรวจไม่พบ"),
        ("SYS;DIA;Nhịp tim;Nhịp tim không đều;Cử động cơ thể", "Đã phát hiện", "Không phát hiện"),
        ("SYS;DIA;Denyut;Detak tidak teratur;Gerakan Tubuh", "Terdeteksi", "Tidak terdeteksi"),
    ],
)
def test_values_and_flags_in_further_languages(header, yes, no):
    (found,) = recording(f"Date;{header}\n2025-03-04 07:05;131;84;62;{yes};{no}\n").pressures
    assert (found.systolic, found.diastolic, found.pulse) == (131, 84, 62)
    assert (found.irregular, found.movement) == (True, False)


def test_a_column_of_doses_is_no_column_of_pressures():
    assert read("Date,BP,Pulse,Losartan/HCT\n2025-03-04 7:05,131/84,62,100-25\n") == TWO[:1]


@pytest.mark.parametrize(
    ("name", "morning", "evening"),
    [
        ("Tijd", "7.05 uur", "20.30 uur"),
        ("Klo", "7.05", "klo 20.30"),
        ("เวลา", "07.05 น.", "20.30 น."),
        ("時刻", "7時5分", "20時30分"),
        ("시간", "7시 5분", "20시 30분"),
        ("时间", "7点05分", "晚上8点30分"),
        ("Giờ", "7g05", "20g30"),
    ],
)
def test_times_of_day_as_people_type_them(name, morning, evening):
    assert (
        read(f"Date;{name};Sys;Dia;Pulse\n2025-03-04;{morning};131;84;62\n2025-03-14;{evening};122;79;70\n")
        == TWO
    )


def test_a_table_that_thai_windows_saved():
    rows = "4 มี.ค. 2568,07:05,131,84,62\n14 มี.ค. 2568,20:30,122,79,70\n"
    assert read(f"วันที่,เวลา,ค่าบน,ค่าล่าง,ชีพจร\n{rows}".encode("cp874")) == TWO
