"""The peak VO2 that healthy adults of one sex, age and size reach, in mL/min."""

from dataclasses import dataclass

POUNDS_PER_KG, CM_PER_INCH = 2.20462, 2.54
TREADMILL_OVER_CYCLE = 1.11
# FRIEND's treadmill medians in mL/kg/min, for men and then women, from the twenties to 70 and over.
MEDIAN_PEAK = ((48.0, 42.4, 37.8, 32.6, 28.2, 24.4), (37.6, 30.2, 26.7, 23.4, 20.0, 18.3))
MEDIAN_THRESHOLD = ((22.0, 21.3, 20.1, 18.2, 17.8, 16.5), (21.7, 16.2, 16.2, 15.0, 13.5, 12.3))


@dataclass(frozen=True)
class Body:
    female: bool
    age: float
    height_cm: float
    weight_kg: float

    @property
    def bmi(self) -> float:
        return self.weight_kg / (self.height_cm / 100) ** 2


def friend(body: Body, treadmill: bool) -> float:
    """The FRIEND registry's equation for both ergometers (de Souza e Silva 2018)."""
    size = 0.68 * body.height_cm / CM_PER_INCH - 0.15 * body.weight_kg * POUNDS_PER_KG
    per_kg = 45.2 - 0.35 * body.age - 10.9 * (1 + body.female) + size - 0.46 * (2 - treadmill)
    return per_kg * body.weight_kg


def hansen(body: Body, treadmill: bool) -> float:
    """Hansen and Wasserman's equations, which are for a cycle."""
    age, height = max(body.age, 30), body.height_cm
    if body.female:
        litres = 0.001 * height * (14.783 - 0.11 * age) + 0.006 * (body.weight_kg - (0.65 * height - 42.8))
    else:
        excess = body.weight_kg - (0.79 * height - 60.7)
        litres = (
            0.0337 * height - 0.000165 * age * height - 1.963 + (0.006 if excess >= 0 else 0.014) * excess
        )
    return 1000 * litres * (TREADMILL_OVER_CYCLE if treadmill else 1)


def friend_median(table: tuple[tuple[float, ...], ...], body: Body) -> float:
    decade = min(max(int(body.age // 10) - 2, 0), 5)
    return table[body.female][decade] * body.weight_kg
