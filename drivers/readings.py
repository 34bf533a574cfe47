"""What every driver gives. Times in arrays are Unix seconds, and an unknown number is NaN."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from drivers.cpet.exercise_test import ExerciseTest

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

MMHG_PER_KPA = 7.50062
NO_SLOT = 255  # the Bluetooth standard's "unknown user"

SeriesKind = Literal["heart_rate", "rr", "speed", "temperature"]
ObservationKind = Literal[
    "ascent_m",
    "hrv_5min_ms",
    "hrv_night_ms",
    "recovery_hr",
    "resting_hr",
    "running_total",
    "timer_start",
    "timer_stop",
    "walking_total",
    "weight_kg",
]
Stage = Literal["awake", "light", "deep", "rem", "asleep", "unmeasurable"]


class Unreadable(Exception):
    """Input that gives nothing. The message says why, for the person who brought it."""


class Unknown(Unreadable):
    """Not a kind of file that this reader knows."""


class Rank(IntEnum):
    """Where sources overlap, the lowest wins."""

    DEVICE = 0
    WORKOUT = 1
    WATCH = 2
    PHONE = 3
    TABLE = 4
    FALLBACK = 5  # what an export also holds in a better form


@dataclass(frozen=True, slots=True, kw_only=True)
class Pressure:
    """One measurement in mmHg. A `time` without a zone is on the owner's wall clock."""

    time: datetime | None
    systolic: float
    diastolic: float
    pulse: float | None = None
    mean: float | None = None
    slot: int = NO_SLOT
    raw_stamp: str = ""  # what stood in place of a time that is no date
    irregular: bool | None = None
    movement: bool | None = None
    loose_cuff: bool | None = None
    bad_position: bool | None = None
    raw_status: int | None = None

    @property
    def plausible(self) -> bool:
        return 40 <= self.systolic <= 300 and 20 <= self.diastolic <= 200 and self.diastolic < self.systolic


@dataclass(frozen=True, slots=True)
class HeartRatePacket:
    bpm: int
    contact: bool | None
    rr_ms: list[float]
    energy_kj: int | None = None


@dataclass(frozen=True, slots=True)
class Series:
    """Values in order of time. An RR interval is timed by the beat that ends it."""

    time: Floats
    value: Floats
    utc_offset: Ints

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, index: slice | NDArray[np.bool_] | Ints) -> Series:
        return Series(self.time[index], self.value[index], self.utc_offset[index])


@dataclass(frozen=True, slots=True)
class Minutes:
    """Activity in a minute or, with `duration_s`, in any span. A minute that is missing was not worn."""

    time: Floats
    utc_offset: Ints
    steps: Floats | None = None
    heart_rate: Floats | None = None
    speed_mps: Floats | None = None
    floors: Floats | None = None
    duration_s: Floats | None = None

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, index: slice | NDArray[np.bool_] | Ints) -> Minutes:
        columns = self.steps, self.heart_rate, self.speed_mps, self.floors, self.duration_s
        rest = (None if column is None else column[index] for column in columns)
        return Minutes(self.time[index], self.utc_offset[index], *rest)


@dataclass(frozen=True, slots=True)
class Day:
    """Totals of a local day. Its sleep is the night that ended on it."""

    date: date
    steps: float | None = None
    floors: float | None = None
    resting_hr: float | None = None
    asleep_minutes: float | None = None
    sleep_start: float | None = None
    sleep_end: float | None = None


@dataclass(frozen=True, slots=True)
class SleepStage:
    start: float
    end: float
    utc_offset: int
    stage: Stage


@dataclass(frozen=True, slots=True)
class Pause:
    """A stop of a workout's timer, and the restart that follows it."""

    time: float
    rest_s: float
    hr_stop: float | None
    hr_restart: float | None
    active_s: float  # on the timer when it stopped


@dataclass(frozen=True, slots=True)
class Workout:
    start: float
    end: float
    utc_offset: int
    sport: str | None
    temperature_c: float | None
    pauses: list[Pause]


@dataclass(slots=True, kw_only=True)
class Recording:
    """What one source has to say in one file.

    `origin` names a device whose files continue one another. Without it the file is its own source.
    """

    rank: Rank
    origin: str | None = None
    pressures: list[Pressure] = field(default_factory=list)
    series: dict[SeriesKind, Series] = field(default_factory=dict)
    observations: dict[ObservationKind, Series] = field(default_factory=dict)
    minutes: Minutes | None = None
    days: list[Day] = field(default_factory=list)
    sleep: list[SleepStage] = field(default_factory=list)
    workouts: list[Workout] = field(default_factory=list)
    exercise_tests: list[ExerciseTest] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    slot_names: dict[int, str] = field(default_factory=dict)
