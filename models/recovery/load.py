"""Training load: Banister's TRIMP, and the fitness and fatigue that it builds."""

from collections.abc import Iterable, Iterator
from math import exp

FITNESS_DAYS, FATIGUE_DAYS = 42, 7
# Below this share of the heart-rate reserve it is daily life, however long a strap is worn.
LEAST_RESERVE = 0.3


def per_second(resting: float, maximum: float, *, female: bool) -> list[float]:
    """The TRIMP of one second, for each heart rate from 0 to 255."""
    scale, growth = (0.86, 1.67) if female else (0.64, 1.92)
    shares = (min((bpm - resting) / (maximum - resting), 1) for bpm in range(256))
    return [share * scale * exp(growth * share) / 60 if share >= LEAST_RESERVE else 0 for share in shares]


def fitness_and_fatigue(daily: Iterable[float]) -> Iterator[tuple[float, float]]:
    """After each day, rest days included."""
    fitness = fatigue = 0.0
    for load in daily:
        fitness += (load - fitness) / FITNESS_DAYS
        fatigue += (load - fatigue) / FATIGUE_DAYS
        yield fitness, fatigue
