"""What the makers call each channel, and in which units they give it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from drivers.readings import MMHG_PER_KPA


@dataclass(frozen=True)
class Channel:
    """`units` has a factor for each. Gases and volumes have none, since their size tells L from mL."""

    title: str
    names: str
    units: dict[str, float]


def _units(names: str, **factors: float) -> dict[str, float]:
    return dict.fromkeys(names.split(), 1.0) | factors


FLOW, VOLUME = _units("lmin mlmin lm mlm lpm lmin1 mlmin1"), _units("l ml")
PRESSURE = _units("mmhg torr", kpa=MMHG_PER_KPA)
CLOCK = _units(
    "s sec secs seconds sek mmss minsec mins hmmss hhmmss hhmmssz hmmssms hmmssz",
    min=60,
    minutes=60,
    ms=0.001,
)
CHANNELS = {
    "time_s": Channel(
        "time", "t time tid zeit temps tiempo tempo tijd czas elapsed elapsedtime timestamp", CLOCK
    ),
    "vo2_ml_min": Channel("VO2", "vo2 vo2abs absvo2 oxygenuptake", FLOW),
    "vco2_ml_min": Channel("VCO2", "vco2", FLOW),
    "ve_l_min": Channel("VE", "ve ventilation minuteventilation", FLOW),
    "vo2_ml_kg_min": Channel("VO2/kg", "vo2kg vo2 vo2rel", _units("mlkgmin mlminkg mlkgm")),
    "hr_bpm": Channel(
        "HR", "hr hf fc heartrate herzfrequenz puls pulse tetno bpm", _units("bpm 1min min bmin beatsmin")
    ),
    "tidal_l": Channel("VT", "vt vtex tv tidal tidalvolume", VOLUME),
    "tidal_in_l": Channel("VTin", "vtin tidalin", VOLUME),
    "power_w": Channel(
        "power", "power load load1 last p wr work workrate watts leistung charge", _units("w watt watts")
    ),
    "speed_kmh": Channel(
        "speed",
        "speed v geschw geschwindigkeit vitesse",
        _units("kmh kph", mph=1.609344, ms=3.6, mps=3.6, kmh10=0.1),
    ),
    "grade_percent": Channel("grade", "grade elev elevation incline steigung", _units("percent")),
    "peto2_mmhg": Channel("PetO2", "peto2", PRESSURE),
    "petco2_mmhg": Channel("PetCO2", "petco2", PRESSURE),
    "stroke_volume_ml": Channel("SV", "sv strokevolume", _units("ml mlbeat")),
    "cardiac_output_l_min": Channel("CO", "co qt cardiacoutput", _units("lmin")),
    "phase": Channel("phase", "phase testlevel", {}),
    "subject": Channel("subject", "subject patient proband participant id", {}),
}
# Beginnings of words, in the order of `PHASES`.
PHASE_WORDS = (
    ("rest", "ruhe", "repos", "ripos", "rust", "hvile", "vila", "baseline"),
    ("warm", "erwarm", "aufwarm", "unloaded", "unbelastet", "refer", "echauff", "oppvarm", "uppvarm"),
    ("exercise", "test", "belast", "last", "load", "work", "ramp", "effort", "exercice", "arbe"),
    ("recov", "erhol", "recup", "cool", "abkuhl", "herstel", "restit", "aterham"),
)
HEADINGS = {
    (name + unit, key): unit
    for key, channel in CHANNELS.items()
    for name in channel.names.split()
    for unit in ("", *channel.units)
}

# A clock's pattern, and "per minute", have more spellings than a list can hold.
SPELLED_FREELY = re.compile(
    r"([^(\[]+)[(\[](?:.*mm:ss.*|\w{1,9}\W{1,3}min\b.*|.*min⁻¹|\wpm)[)\]]\s*", re.IGNORECASE
)


@lru_cache(4096)
def folded(text: str) -> str:
    """`V'O₂ (STPD)` and `VO2...5` are both `vo2`."""
    text = re.sub(r"(\.\.\.|(?<=2)[._])\d+$", "", unicodedata.normalize("NFKD", text).casefold().strip())
    return re.sub(r"stpd|btps|[^a-z0-9]", "", text.replace("%", "percent"))


def channels_named(heading: str) -> dict[str, str]:
    """The channels that a heading may mean, each with the unit that it includes."""
    name = folded(heading)
    found = {key: HEADINGS[name, key] for key in CHANNELS if (name, key) in HEADINGS}
    if not found and (bracketed := SPELLED_FREELY.fullmatch(heading)):
        bare = folded(bracketed[1])
        return {key: "" for key in ("time_s", "hr_bpm") if (bare, key) in HEADINGS and len(bare) > 1}
    return found


def phase_number(cell: str) -> float:
    word = folded(cell)
    found = (number for number, words in reversed(list(enumerate(PHASE_WORDS))) if word.startswith(words))
    return next(found, float("nan"))
