"""The ranges into which a home average falls."""

import msgspec

from agent.settings import Settings
from agent.store.people import Person


class Band(msgspec.Struct, frozen=True):
    """It begins where either pressure reaches its number."""

    id: str
    text: str
    systolic: float
    diastolic: float


class Scheme(msgspec.Struct, frozen=True):
    """`bands` rise. Two weeks in or above the one called `line` are worth telling a clinician."""

    name: str
    bands: list[Band]
    line: Band

    def band(self, systolic: float, diastolic: float) -> Band:
        return [each for each in self.bands if systolic >= each.systolic or diastolic >= each.diastolic][-1]

    def is_above_line(self, systolic: float, diastolic: float) -> bool:
        return systolic >= self.line.systolic or diastolic >= self.line.diastolic


_ESC = [
    Band("non_elevated", "in the non-elevated range", 0, 0),
    Band("elevated", "in the elevated range", 120, 70),
    Band("hypertension_range", "in the hypertension range", 135, 85),
]
_ACC_AHA = [  # its home equivalents: 140/90 at the office is 135/85 at home
    Band("normal", "in the normal range", 0, 0),
    Band("elevated", "in the elevated range", 120, 80),
    Band("stage_1_range", "in the stage 1 hypertension range", 130, 80),
    Band("stage_2_range", "in the stage 2 hypertension range", 135, 85),
]
SCHEMES = {"esc": Scheme("ESC 2024", _ESC, _ESC[2]), "acc-aha": Scheme("ACC/AHA 2025", _ACC_AHA, _ACC_AHA[2])}


def _target(systolic: float, diastolic: float) -> Scheme:
    above = Band("above_target", "at or above your target", systolic, diastolic)
    bands = [Band("within_target", "within your target range", 0, 0), above]
    return Scheme(f"clinician's target of {systolic:.0f}/{diastolic:.0f}", bands, above)


CATEGORY_IDS = list(
    dict.fromkeys(band.id for each in (*SCHEMES.values(), _target(0, 0)) for band in each.bands)
)


def scheme_for(person: Person, settings: Settings) -> Scheme:
    if person.target_systolic and person.target_diastolic:
        return _target(person.target_systolic, person.target_diastolic)
    return SCHEMES[settings.pressure.scheme]
