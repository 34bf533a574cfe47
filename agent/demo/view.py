"""The demo's messages as a person would want to read them."""

from collections.abc import Iterable, Iterator

import msgspec

from agent.analysis.advice import Advice
from agent.analysis.exercise_test import ExerciseTestResult
from agent.analysis.forecast import Forecast
from agent.analysis.home_pressure import HomePressure
from agent.analysis.recovery import Recovery
from agent.cli import pressure, readings, recovery
from agent.intake.strap import LiveHeartRate
from agent.store.notices import Notice
from agent.store.pressure import Reading

decode = msgspec.json.decode


def describe(topic: str, payload: bytes) -> Iterator[str]:
    kind = "device" if "/device/" in topic else topic.rpartition("/")[2]
    for number, line in enumerate(_lines(kind, payload)):
        yield f"{'' if number else topic:33} {line}"


def _lines(kind: str, payload: bytes) -> Iterable[str]:
    match kind:
        case "heart_rate":
            live = decode(payload, type=LiveHeartRate)
            return [f"{live.bpm} bpm  RR {' '.join(f'{rr:.0f}' for rr in live.rr_ms)} ms"]
        case "reading":
            return [readings.describe(decode(payload, type=Reading))]
        case "alert" | "notice":
            return [decode(payload, type=Notice).text]
        case "blood_pressure":
            return readings.average_lines(decode(payload, type=HomePressure))
        case "forecast":
            return pressure.forecast_lines(decode(payload, type=Forecast))
        case "advice":
            return pressure.advice_lines(decode(payload, type=Advice))
        case "recovery":
            return recovery.recovery_lines(decode(payload, type=Recovery))
        case "device":
            device = decode(payload)
            return [device["name"] + (f", battery {device['battery']}%" if device["battery"] else "")]
        case "exercise_test":
            test = decode(payload, type=ExerciseTestResult)
            return [f"Peak VO2 {test.peak_vo2_ml_min:.0f} mL/min on {test.time:%Y-%m-%d}"]
    return [payload.decode()]
