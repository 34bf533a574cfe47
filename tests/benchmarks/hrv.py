"""RMSSD's error on real and injected artefacts, and the speed beside NeuroKit2's correction and measures."""

import os
import time
import warnings
from pathlib import Path

import neurokit2
import numpy as np

from models.recovery import hrv
from tests.support.heart_data import beats_of, mitbih_windows

REFERENCE = Path(os.environ["CARDIOD_REFERENCE_DATA"])


def ours(rr_ms):
    return hrv.time_measures(beats_of(rr_ms)).rmssd_ms


def neurokit(rr_ms):
    peaks = np.append(0, rr_ms.cumsum()).round().astype(int)
    _, corrected = neurokit2.signal_fixpeaks(peaks, sampling_rate=1000, method="Kubios", iterative=True)
    return neurokit2.hrv_time(corrected, sampling_rate=1000)["HRV_RMSSD"].item()


def spoilt(rr_ms, fault, random):
    beats = np.append(0, rr_ms.cumsum())
    at = random.choice(np.arange(2, len(rr_ms) - 2), round(0.02 * len(rr_ms)), replace=False)
    if fault == "missed":
        beats = np.delete(beats, at)
    elif fault == "extra":
        beats = np.sort(np.append(beats, beats[at] + rr_ms[at] * random.uniform(0.3, 0.7, len(at))))
    else:
        beats[at + 1] = beats[at] + rr_ms[at] * random.uniform(0.6, 0.8, len(at))
    return np.diff(beats)


def main():
    warnings.simplefilter("ignore")
    random, windows = np.random.default_rng(2027), mitbih_windows(REFERENCE)
    seated = [np.loadtxt(path) for path in sorted(REFERENCE.glob("heart-rate/rr/sitting_*.txt"))]
    seated = [(rr, np.sqrt(np.mean(np.diff(rr) ** 2))) for rr in seated]
    sets = {
        "MIT-BIH, ectopic": [(rr, truth) for rr, truth, ectopic in windows if ectopic],
        "MIT-BIH, clean": [(rr, truth) for rr, truth, ectopic in windows if not ectopic],
        "seated, as recorded": seated,
    }
    for fault in ("missed", "extra", "early"):
        sets[f"seated, 2% {fault}"] = [(spoilt(rr, fault, random), truth) for rr, truth in seated * 5]
    sets["all MIT-BIH as one"] = [(np.concatenate([rr for rr, _, _ in windows]), np.nan)]
    for name, cases in sets.items():
        print(f"{name} ({len(cases)})")
        for method in (ours, neurokit):
            method(cases[0][0][:200])
            began = time.process_time()
            errors = np.array([abs(method(rr) / truth - 1) for rr, truth in cases])
            each = (time.process_time() - began) / len(cases)
            accuracy = f", median error {np.median(errors):.1%}, {np.mean(errors <= 0.1):.0%} within 10%"
            print(f"  {method.__name__:9}{each * 1000:8.2f} ms" + accuracy * bool(np.isfinite(errors).all()))


if __name__ == "__main__":
    main()
