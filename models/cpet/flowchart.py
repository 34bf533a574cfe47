"""The textbook flowchart as Brown et al. adapted it. For research: it calls half of healthy people low."""

from typing import Literal

from models.cpet import references
from models.cpet.breaths import Breaths
from models.cpet.references import Body
from models.cpet.summary import summarise
from models.cpet.thresholds import thresholds

Normal = Literal["friend", "hansen"]

HEART_FAILURE, METABOLIC, NORMAL, OTHER = "HFrEf", "Metabolic Syndrome", "Normal", "Other/Lung Disease"
OBESE_BMI = 30
USUAL_THRESHOLD_SHARE = 0.6


def outcome(peak_low: bool, threshold_low: bool, bmi: float) -> str:
    if peak_low and threshold_low:
        return HEART_FAILURE
    if bmi > OBESE_BMI:
        return METABOLIC
    return OTHER if peak_low else NORMAL


def peak_is_low(breaths: Breaths, body: Body, normal: Normal) -> bool:
    """As the authors judge it: the highest single breath, and Hansen's values for a cycle."""
    friend = references.friend_median(references.MEDIAN_PEAK, body)
    return bool(
        breaths["vo2_ml_min"].max() < (friend if normal == "friend" else references.hansen(body, False))
    )


def threshold_is_low(breaths: Breaths, body: Body) -> bool:
    first, _ = thresholds(breaths)
    vo2 = first.vo2_ml_min if first else USUAL_THRESHOLD_SHARE * summarise(breaths).peak_vo2
    return vo2 < references.friend_median(references.MEDIAN_THRESHOLD, body)
