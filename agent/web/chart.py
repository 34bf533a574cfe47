"""A chart's geometry, for the template that draws it as SVG.

Shapes lie on a square that is stretched to any width, while text and strokes keep their size.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from math import ceil, floor, isfinite, log10
from typing import TypeGuard

from agent.times import date_of

SIDE = 1000
MOST_DATES = 5
Values = Sequence[float | None]


def known(value: float | None) -> TypeGuard[float]:
    return value is not None and isfinite(value)


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def around(
        cls,
        values: Iterable[float | None],
        label: Callable[[float], str] = "{:g}".format,
        *,
        unit: float = 1,
        steps: int = 4,
    ) -> Axis:
        """A little wider than the values, with ticks at round multiples of `unit`."""
        found = [each / unit for each in values if known(each)] or [0]
        low, high = min(found), max(found)
        margin = 0.07 * (high - low) or 1
        low, high = low and low - margin, high + margin
        power = 10.0 ** floor(log10((high - low) / steps))
        step = next(each * power for each in (1, 2, 5, 10) if (high - low) / (each * power) < steps + 1)
        ticks = (number * step * unit for number in range(ceil(low / step), floor(high / step) + 1))
        return cls(low * unit, high * unit, {tick: label(tick) for tick in ticks})

    @classmethod
    def of_days(cls, low: float, high: float) -> Axis:
        """For days since 1970, with ticks on the finest steps of the calendar that leave room for labels."""
        days = {number: date_of(number) for number in range(ceil(low), ceil(high - (high - low) / 25))}
        calendar: list[tuple[Callable[[date], bool], str]] = [
            (lambda day: True, "%-d %b"),
            (lambda day: day.toordinal() % 3 == 0, "%-d %b"),
            (lambda day: day.weekday() == 0, "%-d %b"),
            (lambda day: day.day in (1, 15), "%-d %b"),
            (lambda day: day.day == 1, "%-d %b"),
            (lambda day: day.day == 1 and day.month % 3 == 1, "%b %Y"),
            (lambda day: day.day == 1 and day.month % 6 == 1, "%b %Y"),
        ]
        for is_tick, form in calendar:
            if len(ticks := [number for number, day in days.items() if is_tick(day)]) <= MOST_DATES:
                return cls(low, high, {number: days[number].strftime(form) for number in ticks})
        years = [number for number, day in days.items() if day.day == day.month == 1]
        return cls(low, high, {number: str(days[number].year) for number in years[:: len(years) // 7 + 1]})

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


@dataclass(slots=True)
class Chart:
    """Each shape has a `style`, which is its class in the style sheet."""

    title: str
    x: Axis
    y: Axis
    shapes: list[tuple[str, str]] = field(default_factory=list)
    marks: list[tuple[float, str]] = field(default_factory=list)
    key: dict[str, str] = field(default_factory=dict)

    def dots(self, style: str, xs: Values, ys: Values, name: str = "") -> None:
        points = (self._point(x, y) for x, y in zip(xs, ys, strict=True) if known(x) and known(y))
        self._add(f"dots {style}", "".join(f"M{point}h.01" for point in points), name)

    def line(self, style: str, xs: Values, ys: Values, name: str = "") -> None:
        """It breaks where a value is unknown."""
        runs = (" ".join(self._point(*each) for each in run) for run in _runs(xs, ys))
        self._add(f"line {style}", "".join(f"M{run}" for run in runs), name)

    def band(self, style: str, xs: Values, lows: Values, highs: Values, name: str = "") -> None:
        outlines = (
            [self._point(x, low) for x, low, _ in run] + [self._point(x, high) for x, _, high in run[::-1]]
            for run in _runs(xs, lows, highs)
        )
        self._add(f"band {style}", "".join(f"M{' '.join(outline)}z" for outline in outlines), name)

    def bars(self, style: str, xs: Values, ys: Values, name: str = "") -> None:
        pairs = ((x, y) for x, y in zip(xs, ys, strict=True) if known(x) and y)
        self._add(f"bars {style}", "".join(f"M{self._point(x, y)}V{SIDE}" for x, y in pairs), name)

    def zone(self, style: str, low: float, high: float, label: str) -> None:
        low, high = max(low, self.y.low), min(high, self.y.high)
        if low < high:
            self.band(style, [self.x.low, self.x.high], [low, low], [high, high], label)

    def mark(self, x: float, label: str) -> None:
        if self.x.low <= x <= self.x.high:
            self.marks.append((self.x.share(x), label))

    def _add(self, style: str, path: str, name: str) -> None:
        if path:
            self.shapes.append((style, path))
            if name:
                self.key[name] = style

    def _point(self, x: float, y: float) -> str:
        return f"{round(SIDE * self.x.share(x))},{round(SIDE * (1 - self.y.share(y)))}"


def _runs(*columns: Values) -> list[list[tuple[float, ...]]]:
    rows = (tuple(filter(known, row)) for row in zip(*columns, strict=True))
    return [list(run) for whole, run in groupby(rows, lambda row: len(row) == len(columns)) if whole]
