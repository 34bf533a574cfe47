"""Tables as apps write them and as people type them. Most cases spell the same two readings."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date, format_time

from drivers.archives import File
from drivers.exports.options import ReadOptions
from drivers.exports.sheets import read_tables
from drivers.exports.words import LANGUAGES
from drivers.readings import Unreadable
from tests.support.workbooks import workbook

BERLIN = ZoneInfo("Europe/Berlin")
TWO = [("2025-03-04 07:05", 131, 84, 62), ("2025-03-14 20:30", 122, 79, 70)]


def recording(table, **options):
    data = table.encode() if isinstance(table, str) else table
    return list(read_tables(File("table", data), ReadOptions(BERLIN, **options)))[-1]


def read(table, **options):
    return [
        (each.time and f"{each.time.astimezone(BERLIN):%F %R}", each.systolic, each.diastolic, each.pulse)
        for each in recording(table, **options).pressures
    ]


def under(header, first="2025-03-04;07:05", second="2025-03-14;20:30"):
    return f"{header}\n{first};131;84;62\n{second};122;79;70\n"


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Datum;Uhrzeit;Systolisch (mmHg);Diastolisch (mmHg);Puls (Schläge/min)", "cp1252"),
        ("Date;Heure;Systolique (mmHg);Diastolique (mmHg);Fréquence cardiaque", "cp1252"),
        ("Día;Hora;Sistólica;Diastólica;Pulsaciones", "cp1252"),
        ("Data;Ora;Pressione max;Pressione min;FC;Note utente", "ascii"),
        ("Qq;Ww;Ee (mmHg);Rr (mmHg);Tt (x);TruRead", "ascii"),
        ("Exported;Mar 15 2025 5:00 PM UTC\nDate;Time;Sys;Dia;Pulse", "ascii"),
        ("Dia;Hora;SIS;DIA;FC", "ascii"),
        ("Data;Ora;Pressione (massima);Pressione (minima);Battiti", "ascii"),
        ("Datum;Tijd;Bovendruk;Onderdruk;Hartslag", "ascii"),
        ("Päivämäärä;Aika;Yläpaine;Alapaine;Syke", "cp1252"),
        ("Data;Godzina;Ciśnienie skurczowe;Ciśnienie rozkurczowe;Tętno", "cp1250"),
        ("Dátum;Idő;Szisztolés;Diasztolés;Pulzus", "cp1250"),
        ("Tarih;Saat;Büyük tansiyon;Küçük tansiyon;Nab\u0131z", "cp1254"),
        ("Дата;Время;Систолическое;Диастолическое;Пульс", "cp1251"),
        ("Ημερομηνία;Ώρες;Συστολική;Διαστολική;Σφυγμός", "cp1253"),
        ("日付;時刻;最高血圧(mmHg);最低血圧(mmHg);脈拍(bpm)", "cp932"),
        ("日期;时间;收缩压;舒张压;脉搏", "gb18030"),
        ("날짜;시간;수축기;이완기;맥박", "cp949"),
        ("Ngày;Giờ;Tâm thu;Tâm trương;Nhịp tim", "utf-16"),
        ("วันที่;เวลา;ค่าความดันตัวบน;ค่าความดันตัวล่าง;ชีพจร", "utf-8"),
        ("Tarehe;Wakati;Juu (mmHg);Chini (mmHg);Mapigo (bpm)", "ascii"),
        ("measurementDate;measurementTime;bpSystolic;bpDiastolic;heartRate", "ascii"),
        ("My diary\n\nDate;Time;Blood pressure;;Pulse\n;;Sys;Dia;\n;;mmHg;mmHg;bpm", "ascii"),
        ("Name;Jo\nSystolic;Diastolic\n126;81\n\nDate;Time;Upper;Lower;HR", "ascii"),
    ],
)
@pytest.mark.parametrize("saved_by_windows", [False, True])
def test_headers(header, encoding, saved_by_windows):
    assert read(under(header).encode(encoding if saved_by_windows else "utf-8")) == TWO


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("pattern", ["MMM d yyyy", "d MMM yyyy", "EEE, d MMMM yyyy"])
def test_every_month_and_half_of_the_day_in_every_language(language, pattern):
    moments = [datetime(2025, month, 3, 2 * month - 2, 15) for month in range(1, 13)]
    rows = [
        f"{format_date(each, pattern, language)};{format_time(each, 'h:mm a', locale=language)};120;80"
        for each in moments
    ]
    found = read("\n".join(["Date;Time;Sys;Dia", *rows]))
    assert [when for when, *_ in found] == [f"{each:%F %R}" for each in moments]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("04/03/2025;7:05", "14/03/2025;20:30"),
        ("3/4/25;7:05 am", "3/14/25;8:30PM"),
        ("4.3.25;7.05", "14.3.25;20.30 Uhr"),
        ("Tue 4th March 2025;0705", "Friday, Mar. 14, 2025;2030"),
        ("04-Mar-25;7h05", "14-MAR-25;20h30"),
        ("2025年3月4日;午前7:05", "2025年3月14日;午後8時30分"),
        ("2025. 3. 4.;오전 7:05", "2025. 3. 14.;오후 8:30"),
        ("45720;0,295138889", "45730;0.854166667"),
        ("20250304;07:05:00", "14/3/2568;20:30:00"),
        ("2025-03-04 00:00:00;1899-12-31 07:05:00", "2025-03-14 00:00:00;1899-12-31 20:30:00"),
        ("2025-03-04T06:05:00Z;", "2025-03-14 14:30:00 -0500;"),
        ("1741068300;", "1741980600000;"),
        ("04.03.2025 7.05;", "14 March 2025 at 8:30 p.m.;"),
        ("7:05 04/03/2025;", "20:30 14-03-2025;"),
        ("45720.2951388889;", "202503142030;"),
    ],
)
def test_dates(first, second):
    assert read(under("Date;Time;Sys;Dia;Pulse", first, second)) == TWO


@pytest.mark.parametrize(
    "table",
    [
        "When,BP,Pulse\n2025-03-04 07:05,131/84,62 bpm\n2025-03-14 20:30,122 / 79 mmHg,70",
        "Q,W,E(mmHg),R(mmHg),T\n2025/03/04 15:05,Asia/Seoul,131,84,62\n2025/03/14 19:30,UTC,122,79,70",
        "Date        Time   Sys  Dia  HR\n2025-03-04  07:05  131  84   62\n2025-03-14  20:30  122  79   70",
        "Date,Time,AM/PM,Sys,Dia,HR\n2025-03-04,7:05,AM,131,84,62\n2025-03-14,8:30,PM,122,79,70",
        "Date,Time,Sys,Dia,HR\n2025-03-04,7:05-7:10,131,84,62\n2025-03-14,20:30-21:00,122,79,70",
        "Start,Sys,Dia,HR,Took\n2025-03-04 7:05,131,84,62,0:45\nFri Mar 14 19:30:00 GMT 2025,122,79,70,0:50",
        "Datum;RR\n4.3.2025 7:05;131/84/62\n14.3.2025 20:30;122/79 (70)",
        "4 March 2025 7:05  131/84 62\nfelt dizzy\n14 March 2025 20:30 - 122/79, pulse 70",
        "2025-03-04,07:05,131/84,62\n2025-03-14,20:30,122/79,70",
        "Pulse,Dia,Sys,Date\n62,84 mmHg,131 mmHg,2025-03-04 07:05\n70,79mmHg,122mmHg,2025-03-14 20:30",
        "Date;SYS (kPa);DIA (kPa);Pulse\n2025-03-04 07:05;17,5;11,2;62\n2025-03-14 20:30;16,3;10,5;70",
        "UTC time,Sys,Dia,Pulse pressure,Pulse\n2025-03-04 06:05,131,84,47,62\n2025-03-14 19:30,122,79,43,70",
        under("Date;Time;Sys;Dia;Pulse")
        + "Average;;126;81;66\n\nDate;Time;kg;BMI\n2025-03-04;07:10;81,4;25,1",
        "Date;Time;Sys;Dia;Pulse\n4/3/25;7:05;131;84;62\nsick;no reading\nDate;Time;Sys;Dia;Pulse\n"
        "14/3/25;20:30;122;79;70",
    ],
)
def test_layouts(table):
    assert read(table) == TWO


@pytest.mark.parametrize(
    "table",
    [
        "Date,Morning,Evening\n2025-03-04,131/84,122/79",
        ",Morning,,Evening,\nDate,Sys,Dia,Sys,Dia\n2025-03-04,131,84,122,79",
        "Date,AM sys,AM dia,PM sys,PM dia,Avg sys,Avg dia\n2025-03-04,131,84,122,79,126,81",
        "Date,Time,Sys 1,Dia 1,Time,Sys 2,Dia 2\n2025-03-04,8:00,131,84,20:00,122,79",
        "Date,Time,Sys,Dia\n2025-03-04,morning,131,84\n,evening,122,79",
        "Date,Time,Sys,Dia,Period\n2025-03-04,8:00,131,84,Morning\n2025-03-04,8:00,122,79,Evening",
        "Date,Time,Sys,Dia\n2025-03-04,8am,131,84\n,8 pm,122,79",
    ],
)
def test_morning_and_evening(table):
    assert read(table) == [("2025-03-04 08:00", 131, 84, None), ("2025-03-04 20:00", 122, 79, None)]


def test_a_day_without_a_time_is_said_to_be_noon():
    found = recording("date,sys,dia\n2025-03-04,131,84")
    assert found.pressures[0].time.hour == 12
    assert "12:00 where no time is given" in found.warnings[0]


@pytest.mark.parametrize(
    ("table", "remedy", "options"),
    [
        (under("Date;Time;Sys;Dia;P", "04/03/2025;7:05", "05/03/2025;20:30"), "--dates", {"dates": "dmy"}),
        (under("Date;Time;Sys;Dia;P", "25/03/04;7:05", "25/03/14;20:30"), "--dates ymd", {"dates": "ymd"}),
        (under(""), "--columns", {"columns": ("date", "time", "systolic", "diastolic", "pulse")}),
        (under("Date;Time;a;b;Pulse"), "--columns", {"columns": ("date", "time", "systolic", "diastolic")}),
        (under("a;b;c;d;e"), "--columns", {"columns": ("date", "time", "systolic", "diastolic")}),
        (
            under("Date;Time;Dia;Sys;Pulse"),
            "--columns",
            {"columns": ("date", "time", "systolic", "diastolic")},
        ),
        (under("Date;Time;Sys;x;Pulse"), "diastolic", {"columns": ("date", "time", "systolic", "diastolic")}),
        (
            "Date,Anna,Bob\n2025-03-04 07:05,131/84,150/90",
            "several people",
            {"columns": ("date", "pressure", "-")},
        ),
    ],
)
def test_what_is_unclear_is_refused_with_the_option_that_settles_it(table, remedy, options):
    with pytest.raises(Unreadable, match=remedy):
        read(table)
    assert read(table, **options)[0][:3] == TWO[0][:3]


def test_both_orders_in_one_column_are_refused():
    with pytest.raises(Unreadable, match="--dates"):
        read(under("Date;Time;Sys;Dia;Pulse", "03/15/2025;7:05", "14/03/2025;20:30"))


def test_an_open_quotation_mark_does_not_swallow_rows_silently():
    with pytest.raises(Unreadable, match="quotation mark in row 2"):
        read('Date,Sys,Dia,Note\n2025-03-04 07:05,131,84,"tired\n2025-03-14 20:30,122,79,')


def test_the_header_may_give_the_order():
    assert read("Date (mm/dd/yyyy),Sys,Dia\n03/04/2025 7:05,131,84")[0][0] == TWO[0][0]


def test_a_month_that_differs_between_languages():
    table = "Date;Sys;Dia\n3 lis 2025 7:05;131;84"
    with pytest.raises(Unreadable, match="--language"):
        read(table)
    assert read(table, language="hr")[0][0] == "2025-10-03 07:05"
    assert read(table.replace("Sys", "Skurczowe"))[0][0] == "2025-11-03 07:05"


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("Nicht erkannt", "Erkannt"),
        ("No detectado", "Detectado"),
        ("Non détecté", "Détecté"),
        ("未検出", "検出"),
        ("0.0", "1.0"),
    ],
)
def test_flags(no, yes):
    rows = [f"2025-03-04 07:0{n},131,84,{word}" for n, word in enumerate([no, yes, "-"])]
    found = recording("\n".join(["time,sys,dia,Unregelmäßiger Herzschlag", *rows])).pressures
    assert [(each.irregular, each.pulse) for each in found] == [(False, None), (True, None), (None, None)]


def test_a_scale_s_export_holds_no_pressures():
    with pytest.raises(Unreadable, match="no table"):
        read("Measurement Date,Timezone,Weight(kg),Body Fat(%)\n2025/06/01 07:05,Asia/Singapore,81.4,25.1")


def test_people_in_a_column_stay_apart():
    found = recording("Date,Name,Sys,Dia\n2025-03-04 07:05,Bob,131,84\n2025-03-04 07:09,Anna,122,79")
    assert [found.slot_names[each.slot] for each in found.pressures] == ["bob", "anna"]


def test_sheets_are_one_diary_unless_they_cover_the_same_days():
    header = ["Date", "Time", "Sys", "Dia", "Pulse"]
    first, second = (
        [date(2025, 3, 4), time(7, 5), 131, 84, 62],
        [date(2025, 3, 14), time(20, 30), 122, 79, 70],
    )
    in_turn = workbook([["Notes"]], [header, first], [header, second])
    assert read(in_turn) == TWO
    assert len({each.slot for each in recording(in_turn).pressures}) == 1
    side_by_side = recording(workbook([header, first, second], [header, first, second]))
    assert [each.slot for each in side_by_side.pressures] == [1, 1, 2, 2]
