"""Scores the recovery curves on workouts that they have not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import Z_95, Floats, Mask
from models.recovery import personal, temperature
from models.recovery.pauses import Pauses

MODELS = {"default": (personal.fit, personal.predict), "temperature": (temperature.fit, temperature.predict)}
REST_BANDS_S = (0, 10, 20, 60, 180, np.inf)
FEWEST_WORKOUTS = 2


@dataclass(frozen=True, slots=True)
class Errors:
    rest_s: Floats
    bpm: Floats
    covered: Mask

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.bpm**2)))

    def band(self, above_s: float, up_to_s: float) -> Errors:
        inside = (self.rest_s > above_s) & (self.rest_s <= up_to_s)
        return Errors(self.rest_s[inside], self.bpm[inside], self.covered[inside])


def forward(pauses: Pauses) -> Iterator[tuple[Mask, Mask]]:
    """Each of the last five tenths of the workouts, to be predicted from all earlier ones."""
    number = pauses.workout_number
    for tenth in range(5, 10):
        first, end = ((number[-1] + 1) * each // 10 for each in (tenth, tenth + 1))
        if 0 < first < end:
            yield number < first, (number >= first) & (number < end)


def errors(name: str, pauses: Pauses, splits: Iterable[tuple[Mask, Mask]]) -> Errors:
    (fit, predict), parts = MODELS[name], []
    for seen, unseen in splits:
        test = pauses[unseen]
        found = predict(fit(pauses[seen]), test)
        parts.append((test.rest_s, test.hr_restart - found["hr"], found["sd"]))
    rest_s, bpm, sd = np.concatenate(parts, axis=1)
    return Errors(rest_s, bpm, np.abs(bpm) <= Z_95 * sd)
