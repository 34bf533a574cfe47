"""A table of breaths, found by its own header wherever it starts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from drivers.cpet import elapsed
from drivers.cpet.columns import CHANNELS, channels_named, folded, phase_number
from drivers.cpet.exercise_test import GASES, Breaths, valid_breaths
from drivers.exports.grid import Row, numbers
from drivers.readings import Floats, Unreadable

REQUIRED = ("time_s", *GASES)
HEADER_WITHIN_ROWS, UNIT_ROWS = 500, 3
THOUSANDS = re.compile(r"[1-9][.,]\d{3}")


@dataclass(frozen=True)
class Column:
    place: int
    unit: str


@dataclass(frozen=True)
class Table:
    """`columns` has the candidates for each channel, from left to right."""

    columns: dict[str, list[Column]]
    rows: list[Row]

    def cells(self, column: Column) -> list[str]:
        return [row[column.place] if column.place < len(row) else "" for row in self.rows]

    def text(self, channel: str) -> list[str]:
        return self.cells(self.columns[channel][0]) if channel in self.columns else []

    def require(self, channels: Sequence[str]) -> None:
        if missing := [CHANNELS[key].title for key in channels if key not in self.columns]:
            raise Unreadable(
                f"an exercise test in an unknown layout: it has no column for {' or '.join(missing)}"
            )

    def breaths(self) -> Breaths:
        time = self.columns["time_s"][0]
        found = {"time_s": elapsed.seconds(self.cells(time), CHANNELS["time_s"].units.get(time.unit))}
        if not np.isfinite(found["time_s"]).any():
            raise Unreadable("the exercise test's column time holds no values like 90 or 1:30")
        _refuse_restarts(found["time_s"])
        for key in [key for key in CHANNELS if key in self.columns and key not in ("time_s", "subject")]:
            filled = (values for values in self._candidates(key) if (values > 0).any())
            if (values := next(filled, None)) is not None:
                found[key] = values
            elif key in GASES:
                raise Unreadable(f"the exercise test's column {CHANNELS[key].title} holds no values")
        if all(gas in found for gas in GASES):
            self._tell_uptakes_apart(found)
        if "speed_kmh" in found and self.columns["speed_kmh"][0].unit not in CHANNELS["speed_kmh"].units:
            found["speed"] = found.pop("speed_kmh")  # miles or kilometres: it still shows the protocol
        return valid_breaths(found)

    def _candidates(self, key: str) -> Iterator[Floats]:
        for column in self.columns[key]:
            cells = self.cells(column)
            if key == "phase":
                yield np.array([phase_number(cell) for cell in cells])
            else:
                yield _in_our_unit(key, cells, CHANNELS[key].units.get(column.unit))

    def _tell_uptakes_apart(self, found: Breaths) -> None:
        """Without units, only its size beside VCO2 tells VO2 from VO2 per kilogram."""
        found.pop("vo2_ml_min")
        for values in self._candidates("vo2_ml_min"):
            if 0.4 < _typical(values) / _typical(found["vco2_ml_min"]) < 2.5:
                found["vo2_ml_min"] = values
                return
        raise Unreadable("an exercise test in an unknown layout: it has no column for VO2 in mL/min or L/min")


def header_place(rows: Sequence[Row], wanted: Sequence[str] = REQUIRED) -> int | None:
    """The first row that names the most of the wanted channels, and at least two."""
    counts = [
        len({key for cell in row if cell for key in channels_named(cell)}.intersection(wanted))
        for row in rows[:HEADER_WITHIN_ROWS]
    ]
    return counts.index(max(counts)) if counts and max(counts) >= 2 else None


def table_at(rows: list[Row], header: int) -> Table:
    named = {place: found for place, cell in enumerate(rows[header]) if (found := channels_named(cell))}
    body = [row for row in rows[header + 1 :] if any(row)]

    def holds_no_values(row: Row) -> bool:
        return not any(elapsed.is_time(row[place]) for place in named if place < len(row))

    unit_rows = list(takewhile(holds_no_values, body[:UNIT_ROWS]))
    columns: dict[str, list[Column]] = {}
    for place, meanings in named.items():
        stated = "".join(folded(row[place]) for row in unit_rows if place < len(row))
        for key, unit in meanings.items():
            if _fits(key, unit := unit or stated, folded(rows[header][place])):
                columns.setdefault(key, []).append(Column(place, unit))
    return Table(columns, body)


def _fits(key: str, unit: str, name: str) -> bool:
    """Whether a column of this name and unit holds the channel. `P` and `v` mean too many things alone."""
    if key == "vo2_ml_kg_min" and name == "vo2":
        return "kg" in unit
    if len(name) == 1 and key != "time_s":
        return unit in CHANNELS[key].units
    return key != "vo2_ml_min" or "kg" not in unit


def _in_our_unit(key: str, cells: list[str], factor: float | None) -> Floats:
    values = numbers(cells)
    typical = _typical(values)
    if key in ("vo2_ml_min", "vco2_ml_min"):
        if (values > 100).sum() <= 0.02 * len(values):
            return values * 1000
        return np.where([bool(THOUSANDS.fullmatch(cell)) for cell in cells], values * 1000, values)
    if key in ("tidal_l", "tidal_in_l"):
        return np.where(values > 20, values / 1000, values)
    if key == "ve_l_min":
        return values / 1000 if typical > 1000 else values
    if key in ("peto2_mmhg", "petco2_mmhg") and not factor and typical < (40 if key == "peto2_mmhg" else 10):
        factor = CHANNELS[key].units["kpa"]
    return values * (factor or 1)


def _typical(values: Floats) -> float:
    return float(np.median(values[values > 0])) if (values > 0).any() else 0.0


def _refuse_restarts(time: Floats) -> None:
    """Sorting would shuffle two tests, or phases with clocks of their own, into one another."""
    time = time[np.isfinite(time)]
    runs = np.diff([0, *((np.diff(time) < -20).nonzero()[0] + 1), len(time)])
    if (runs >= 10).sum() > 1:
        raise Unreadable(
            "the exercise test's time starts again part of the way down; give one test to a file"
        )
