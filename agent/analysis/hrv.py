"""The heart-rate variability of one file."""

from datetime import UTC
from pathlib import Path

import numpy as np

from agent.analysis.results import Result
from agent.named_files import read_file
from drivers.exports.rr_text import read_rr_text
from models.recovery import hrv
from models.recovery.beats import Beats

LARGEST_FILE = 32 << 20


class Hrv(Result, frozen=True, kw_only=True):
    intervals: int
    flagged_fraction: float | None = None
    reliable: bool = False
    irregular: bool | None = None
    heart_rate: float | None = None
    rmssd_ms: float | None = None
    sdnn_ms: float | None = None
    pnn50_percent: float | None = None
    lf_hf: float | None = None
    dfa_alpha1: float | None = None


def hrv_of_file(path: Path) -> Hrv:
    return hrv_of(read_file(path, _beats, LARGEST_FILE))


def hrv_of(beats: Beats) -> Hrv:
    try:
        measures = hrv.time_measures(beats)
    except hrv.Unmeasurable as lack:
        return Hrv(status="not_enough_data", needs=str(lack), intervals=len(beats))
    flagged, irregular = float(beats.flagged.mean()), hrv.irregular(beats)
    ratio, alpha = hrv.lf_hf(beats), hrv.dfa_alpha1(beats)
    return Hrv(
        intervals=len(beats),
        flagged_fraction=round(flagged, 4),
        reliable=flagged <= hrv.MOST_FLAGGED and not irregular,
        irregular=irregular,
        heart_rate=round(measures.heart_rate, 2),
        rmssd_ms=round(measures.rmssd_ms, 2),
        sdnn_ms=round(measures.sdnn_ms, 2),
        pnn50_percent=round(measures.pnn50_percent, 2),
        lf_hf=ratio and round(ratio, 3),
        dfa_alpha1=alpha and round(alpha, 3),
    )


def _beats(data: bytes) -> Beats:
    if text := read_rr_text(data):
        return Beats(text.elapsed_s, text.rr_ms)
    from drivers import formats  # all the other readers, which plain RR text does without

    recordings = formats.read(data, formats.ReadOptions(UTC))
    found = next((each.series["rr"] for each in recordings if "rr" in each.series), None)
    return Beats(found.time, found.value) if found else Beats(np.empty(0), np.empty(0))
