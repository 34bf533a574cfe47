"""Diaries whose extra columns and rows must not pass for readings, times or pulses."""

import pytest

from tests.drivers.exports.test_pressure_tables import TWO, read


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
