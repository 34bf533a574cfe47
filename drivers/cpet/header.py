"""What a file says beside its table: who was tested, and when."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, tzinfo

import numpy as np

from drivers.cpet.columns import folded
from drivers.cpet.exercise_test import Breaths, ExerciseTest, Sex, Subject
from drivers.exports.grid import Row, number

LABELS = {
    "sex": "sex gender geschlecht sexe kjnn kon",
    "age": "age alter alder ageyears",
    "height": "height grosse groesse taille hyde langd",
    "weight": "weight gewicht poids vekt vikt bodymass",
    "born": "dateofbirth birthdate dob geburtsdatum geburtstag datedenaissance",
    "date": "testdate starttime date visitdate testdatum startzeit datum dato",
    "time": "testtime testzeit uhrzeit",
}
ANY_LABEL = "|".join(f"(?P<{key}>{names.replace(' ', '|')})" for key, names in LABELS.items())
LABEL = re.compile(f"(?:{ANY_LABEL})(?:cm|m|in|kg|lbs?)?")
DATE = re.compile(r"(\d{1,2})([./-]?)(\d{1,2})\2((?:19|20)\d\d)\b")
SEXES: dict[str, Sex] = dict.fromkeys(("m", "male", "man", "mann", "mannlich", "homme", "masculin"), "male")
SEXES |= dict.fromkeys(("f", "w", "female", "woman", "weiblich", "femme", "feminin", "kvinne"), "female")
CM_PER_INCH, KG_PER_POUND = 2.54, 0.45359237


def labelled_cells(rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
    """Each cell with the one that follows it, which merged cells may push a place further."""
    for row in rows:
        for place, cell in enumerate(row):
            if cell and (value := next(filter(None, row[place + 1 : place + 3]), None)):
                yield cell, value


def with_header(breaths: Breaths, pairs: Iterable[tuple[str, str]], zone: tzinfo) -> ExerciseTest:
    stated = dict.fromkeys(LABELS, ("", ""))
    for label, value in reversed(list(pairs)):
        if (found := LABEL.fullmatch(folded(label))) and found.lastgroup:
            stated[found.lastgroup] = folded(label), value
    days, births = _dates(*stated["date"]), _dates(*stated["born"])
    start, warnings = None, []
    if len(days) == 1:
        start = datetime.combine(days[0], _time_of_day(f"{stated['date'][1]} {stated['time'][1]}"), zone)
    elif days:
        warnings.append(
            f"the date {stated['date'][1]} may have the day or the month first, so the test has none"
        )
    age = number(stated["age"][1], unit=True)
    if days and births and not age > 0:
        age = (days[0] - births[0]).days // 365.25
    subject = Subject(
        SEXES.get(folded(stated["sex"][1])),
        _within(age, 3, 110),
        _within(_height_cm(*stated["height"]), 80, 250),
        _within(_weight_kg(*stated["weight"]), 10, 400) or _within(_implied_weight(breaths), 10, 400),
    )
    breaths.pop("vo2_ml_kg_min", None)
    return ExerciseTest(breaths, subject, start, warnings)


def _dates(label: str, text: str) -> list[date]:
    """Every date that the text may mean."""
    with suppress(ValueError):
        return [day] if 1900 < (day := date.fromisoformat(text[:10])).year < 2200 else []
    if not (found := DATE.match(text.zfill(8))):
        return []
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    day_first = found[2] == "." or not re.search("date|time|dob", label)
    days = set()
    for day_number, month in [(first, second)] if day_first else [(first, second), (second, first)]:
        with suppress(ValueError):
            days.add(date(year, month, day_number))
    return sorted(days)


def _time_of_day(text: str) -> time:
    if not (found := re.search(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)? ?([ap]m)?", text.lower())):
        return time(12)
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
    return time(hour, int(found[2]))


def _height_cm(label: str, text: str) -> float:
    height = number(text, unit=True)
    return height * (CM_PER_INCH if label.endswith("in") or "in" in text else 100 if height < 3 else 1)


def _weight_kg(label: str, text: str) -> float:
    return number(text, unit=True) * (KG_PER_POUND if "lb" in label + text.lower() else 1)


def _implied_weight(breaths: Breaths) -> float:
    if "vo2_ml_kg_min" not in breaths or "vo2_ml_min" not in breaths:
        return np.nan
    return float(np.nanmedian(breaths["vo2_ml_min"] / breaths["vo2_ml_kg_min"]))


def _within(value: float, low: float, high: float) -> float | None:
    return round(value, 1) if low <= value <= high else None
