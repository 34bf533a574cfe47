"""Rests with heart rate at both ends, which is what the recovery curves are fitted to."""

from dataclasses import dataclass, fields

import numpy as np

from models.arrays import Floats, Mask

USUAL_TEMPERATURE_C = 15.0


@dataclass(frozen=True, slots=True)
class Pauses:
    """In order of time. `workout` is the same number for the pauses of one workout."""

    time: Floats
    workout: Floats
    hr_stop: Floats
    rest_s: Floats
    active_s: Floats
    temperature_c: Floats  # NaN where the device has no thermometer
    hr_restart: Floats

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, index: slice | Mask) -> Pauses:
        return Pauses(*(getattr(self, field.name)[index] for field in fields(self)))

    @property
    def workout_number(self) -> Floats:
        return np.append(0.0, (np.diff(self.workout) != 0).cumsum())[: len(self)]

    @property
    def typical_temperature_c(self) -> float:
        """What stands in for a missing one."""
        known = self.temperature_c[np.isfinite(self.temperature_c)]
        return float(known.mean()) if len(known) else USUAL_TEMPERATURE_C
