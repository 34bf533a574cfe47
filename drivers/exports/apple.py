"""Apple Health's export: gigabytes of XML, read a block at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from math import isnan

import numpy as np
from lxml import etree

from drivers.archives import File
from drivers.exports import grid
from drivers.exports.accounts import minutes_of, pressures_of, pulse_of
from drivers.exports.dates import Calendar
from drivers.exports.options import ReadOptions
from drivers.readings import Day, Floats, Pressure, Rank, Recording, SleepStage, Stage, Unreadable
from drivers.zones import offsets_at

# Some versions of iOS wrote a broken DTD, control characters, and workouts with an attribute twice.
# Only the wanted tags reach the XML parser, which also spares it most of the file.
WANTED = re.compile(
    rb"""<(?:Record|Correlation)\s(?:(?!type=)[^<]*?\s)?type="HK(?:Quantity|Category|Correlation)TypeIdentifier
    (?:HeartRate|StepCount|FlightsClimbed|RestingHeartRate|SleepAnalysis|BloodPressure\w*)"(?:[^<]*")?""",
    re.VERBOSE,
)
CONTROL_CHARACTERS = bytes(set(range(32)) - set(b"\t\n\r"))
COUNTS = ("StepCount", "FlightsClimbed")
LONGEST_TAG = 1 << 20
RECORDS_AT_ONCE = 20_000
WHOLE_DAY_S = 12 * 3600  # some apps write one record for a day's steps
SAME_MEASUREMENT_S = 60
WEARABLE = re.compile("watch|garmin|^connect$|fitbit|oura|whoop|polar|zepp", re.IGNORECASE)
CUFFLESS = re.compile(r"aktiia|\bhilo\b", re.IGNORECASE)
STAGES: dict[str, Stage] = {
    "Awake": "awake",
    "AsleepCore": "light",
    "AsleepDeep": "deep",
    "AsleepREM": "rem",
    "AsleepUnspecified": "asleep",
    "Asleep": "asleep",
}
Cells = tuple[str, str, str]  # start, end, value
Source = tuple[str, Rank]


def read_apple(file: File, options: ReadOptions) -> Iterator[Recording]:
    export = Export(options)
    tail, ending = b"", b""
    for block in file.blocks():
        ending = ending[-100:] + block[-1000:]
        text, bracket, rest = (tail + block).rpartition(b"<")
        if len(tail := bracket + rest) > 2 * LONGEST_TAG:
            raise Unreadable("is not XML as Apple Health writes it")
        export.add(_elements(text))
        if export.waiting >= RECORDS_AT_ONCE:
            yield from export.activity()
    yield from export.activity()
    yield from export.pressures()
    if b"</HealthData>" not in ending:
        export.warnings.append("is cut short; took every whole record")
    yield Recording(rank=Rank.PHONE, warnings=export.warnings)


def _elements(text: bytes) -> etree._Element:
    tags = b"/>".join([*WANTED.findall(text), b""]).translate(None, CONTROL_CHARACTERS)
    return etree.fromstring(b"<a>" + tags + b"</a>", etree.XMLParser(recover=True, resolve_entities=False))


class Export:
    def __init__(self, options: ReadOptions) -> None:
        self.zone, self.calendar = options.zone, Calendar(options)
        self.waiting, self.unreadable = 0, 0
        self.warnings: list[str] = []
        self._records: defaultdict[tuple[str, str, bool], list[Cells]] = defaultdict(list)
        # By source and start. A `Correlation` says which two values belong together.
        self._halves: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        self._pulses: defaultdict[Source, list[Floats]] = defaultdict(list)

    def add(self, elements: Iterable[etree._Element]) -> None:
        for element in elements:
            get = element.get
            kind, source, start = get("type", ""), get("sourceName", ""), get("startDate", "")
            if "BloodPressure" in kind:
                self._halves[source, start].append((kind.rpartition("Pressure")[2], get("value", "")))
            else:
                cells = start, get("endDate", start), get("value", "")
                device = get("device", "")
                if kind.endswith(COUNTS) and (model := device.partition("hardware:")[2].partition(", ")[0]):
                    source = f"{source} ({model})"  # two phones may both be called "iPhone"
                self._records[kind, source, "Watch" in device].append(cells)
                self.waiting += 1

    def activity(self) -> Iterator[Recording]:
        """The offsets in the file are those of the day of export, so local days follow the person's zone."""
        for (kind, name, on_wrist), rows in self._records.items():
            rank = Rank.WATCH if on_wrist or WEARABLE.search(name) else Rank.PHONE
            recording = Recording(rank=rank, origin=f"Apple Health: {name}")
            starts, ends, values = zip(*rows, strict=True)
            start = self.calendar.instants(starts)[0]
            if kind.endswith("IdentifierHeartRate"):
                rates = np.stack([start, grid.numbers(values)])[:, np.isfinite(start)]
                self.unreadable += len(start) - rates.shape[1]
                if rank == Rank.WATCH:
                    yield self._heart_rates((name, rank), rates)
                if not on_wrist:  # it may be a cuff's pulse, which is known only at the end
                    self._pulses[name, rank].append(rates)
                continue
            end = self.calendar.instants(ends)[0]
            dated = end >= start
            self.unreadable += len(dated) - int(dated.sum())
            if kind.endswith("SleepAnalysis"):
                stages = [
                    STAGES.get(value.partition("SleepAnalysis")[2]) for value in np.array(values)[dated]
                ]
                yield self._sleep(start[dated], end[dated], stages)
                continue
            start, end, value = start[dated], end[dated], grid.numbers(values)[dated]
            column = "steps" if "Step" in kind else "floors" if "Flights" in kind else "resting_hr"
            daily = (end - start >= WHOLE_DAY_S) | (column == "resting_hr")
            recording.days = [
                Day(datetime.fromtimestamp(middle, self.zone).date(), **{column: total})
                for middle, total in zip(
                    ((start + end) / 2)[daily].tolist(), value[daily].tolist(), strict=True
                )
                if total > 0
            ]
            if not daily.all():
                start, end, counts = start[~daily], end[~daily], {column: value[~daily]}
                recording.minutes = minutes_of(
                    start, offsets_at(start, self.zone), duration_s=end - start, **counts
                )
            yield recording
        self._records.clear()
        self.waiting = 0

    def pressures(self) -> Iterator[Recording]:
        by_source: defaultdict[str, list[tuple[str, float, float]]] = defaultdict(list)
        for (name, start), halves in self._halves.items():
            by_source[name] += [(start, *pair) for pair in _pairs(halves)]
        for name in [name for name in by_source if CUFFLESS.search(name)]:
            self.warnings.append(f"left out {len(by_source.pop(name)):,} cuffless estimate(s) of {name}")
        for name, found in by_source.items():
            source = name, Rank.WATCH if WEARABLE.search(name) else Rank.PHONE
            rates = np.unique(
                np.concatenate([np.empty((2, 0)), *self._pulses.pop(source, [])], axis=1), axis=1
            )
            unused = np.ones(rates.shape[1], bool)
            readings: list[Pressure | None] = []
            times = self.calendar.instants([start for start, _, _ in found])[0].tolist()
            for time, (_, systolic, diastolic) in zip(times, found, strict=True):
                if isnan(time):
                    readings.append(None)
                    continue
                reading = Pressure(
                    time=datetime.fromtimestamp(time, self.zone), systolic=systolic, diastolic=diastolic
                )
                first, last = rates[0].searchsorted(
                    [time - SAME_MEASUREMENT_S + 1, time + SAME_MEASUREMENT_S]
                )
                distance = abs(rates[0, first:last] - time)
                nearest = first + (distance == distance.min(initial=np.inf)).nonzero()[0]
                unused[nearest] = False
                readings.append(
                    replace(reading, pulse=pulse_of(rates[1, nearest].item()))
                    if len(nearest) == 1
                    else reading
                )
            yield pressures_of(readings, f"Apple Health: {name}")
            self._pulses[source] = [rates[:, unused]]
        for source, parts in self._pulses.items():
            if source[1] != Rank.WATCH:
                yield from (self._heart_rates(source, rates) for rates in parts)
        if self.unreadable:
            self.warnings.append(f"skipped {self.unreadable:,} record(s) without a readable time")

    def _heart_rates(self, source: Source, rates: Floats) -> Recording:
        minutes = minutes_of(rates[0], offsets_at(rates[0], self.zone), heart_rate=rates[1])
        return Recording(rank=source[1], origin=f"Apple Health: {source[0]}", minutes=minutes)

    def _sleep(self, start: Floats, end: Floats, stages: list[Stage | None]) -> Recording:
        """All apps are one source here: the night is the union of what they call asleep."""
        rows = zip(start.tolist(), end.tolist(), offsets_at(end, self.zone).tolist(), stages, strict=True)
        sleep = [
            SleepStage(first, last, offset, stage)
            for first, last, offset, stage in rows
            if stage and first < last
        ]
        return Recording(rank=Rank.WATCH, origin="Apple Health", sleep=sleep)


def _pairs(halves: list[tuple[str, str]]) -> set[tuple[float, float]]:
    """The readings among the records of one source and second. Each also stands outside its correlation."""
    groups = [dict(halves[place + 1 : place + 3]) for place, (half, _) in enumerate(halves) if not half]
    if not any(len(group) == 2 for group in groups):
        groups = [dict(halves) if len(set(halves) - {("", "")}) == 2 else {}]
    return {
        (grid.number(each.get("Systolic", "")), grid.number(each.get("Diastolic", ""))) for each in groups
    }
