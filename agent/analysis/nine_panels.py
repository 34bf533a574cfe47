"""Wasserman's nine panels, in their classic order."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from drivers.cpet.exercise_test import ExerciseTest
from models.arrays import Floats
from models.cpet.breaths import EXERCISE, WINDOW_S, Breaths, load_channel, phase_of, smoothed
from models.cpet.thresholds import thresholds

BLUE, RED, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#8e4585", "#777777"
# Each curve's name, unit and colour.
CURVES = {
    "time": ("Time", "min", GREY),
    "ve": ("VE", "L/min", GREEN),
    "vo2": ("VO₂", "L/min", BLUE),
    "vco2": ("VCO₂", "L/min", RED),
    "hr_bpm": ("Heart rate", "bpm", PURPLE),
    "o2_pulse": ("O₂ pulse", "mL", BLUE),
    "power_w": ("Power", "W", GREY),
    "speed_kmh": ("Speed", "km/h", GREY),
    "speed": ("Speed", "", GREY),
    "ve_vo2": ("VE/VO₂", "", BLUE),
    "ve_vco2": ("VE/VCO₂", "", RED),
    "tidal_l": ("Tidal volume", "L", GREEN),
    "rer": ("RER", "", PURPLE),
    "peto2_mmhg": ("PetO₂", "mmHg", BLUE),
    "petco2_mmhg": ("PetCO₂", "mmHg", RED),
}
# Each panel's x, its curves on the left axis, and the one on the right.
PANELS = (
    ("time", ("ve",), ""),
    ("time", ("hr_bpm",), "o2_pulse"),
    ("time", ("vo2", "vco2"), "load"),
    ("vco2", ("ve",), ""),
    ("vo2", ("vco2",), "hr_bpm"),
    ("time", ("ve_vo2", "ve_vco2"), ""),
    ("ve", ("tidal_l",), ""),
    ("time", ("rer",), ""),
    ("time", ("peto2_mmhg",), "petco2_mmhg"),
)


def nine_panels(test: ExerciseTest, file_format: str = "png") -> bytes:
    """As `png`, `svg` or `pdf`."""
    image = io.BytesIO()
    figure(test).savefig(image, format=file_format, dpi=110)
    return image.getvalue()


def figure(test: ExerciseTest) -> Figure:
    breaths, means = _curves(test.breaths), _curves(smoothed(test.breaths))
    means["time"] = means["time"] - WINDOW_S / 2 / 60
    phase = phase_of(test.breaths)
    exercise, until_recovery = breaths["time"][phase == EXERCISE], (phase <= EXERCISE) | (phase[0] > EXERCISE)
    marks = [
        (name, found) for name, found in zip(("VT1", "VT2"), thresholds(test.breaths), strict=True) if found
    ]
    page = Figure(figsize=(13, 10))
    grid = page.subplots(3, 3, gridspec_kw={"left": 0.06, "right": 0.945, "top": 0.95, "bottom": 0.09})
    page.subplots_adjust(wspace=0.42, hspace=0.36)
    for number, (axes, (x, left, right)) in enumerate(zip(grid.flat, PANELS, strict=True), 1):
        right = (load_channel(breaths) or "") if right == "load" else right
        shown = breaths if x == "time" else {key: each[until_recovery] for key, each in breaths.items()}
        named = ", ".join(CURVES[key][0] for key in (*left, right) if key in breaths or key in left)
        against = "" if x == "time" else f" against {CURVES[x][0]}"
        axes.set_title(f"{number}  {named}{against}", loc="left", fontsize=10, fontweight="bold")
        if not all(key in breaths for key in left):
            axes.text(0.5, 0.5, "Not in the file", ha="center", color=GREY, transform=axes.transAxes)
            axes.set(xticks=[], yticks=[])
            continue
        axes.set_xlabel(_label(x))
        _draw(axes, x, left, shown, means)
        if right in breaths:
            _draw(axes.twinx(), x, (right,), shown, means)
        if x == "time" and len(exercise):
            axes.axvspan(exercise[0], exercise[-1], color="#f1f1f1", zorder=0)
        for name, found in marks if x in ("time", "vo2") else []:
            place = (found.time_s - WINDOW_S / 2) / 60 if x == "time" else found.vo2_ml_min / 1000
            axes.axvline(place, color=GREY, linestyle="--", linewidth=0.8)
            axes.text(
                place, 0.02, name, transform=axes.get_xaxis_transform(), fontsize=7, rotation=90, ha="right"
            )
    key = "Dots are breaths and lines are means of 30 s. Exercise is shaded. VT1 and VT2 are estimates."
    page.text(0.5, 0.015, key, ha="center", color=GREY)
    return page


def _curves(breaths: Breaths) -> dict[str, Floats]:
    vo2, vco2, ve = breaths["vo2_ml_min"] / 1000, breaths["vco2_ml_min"] / 1000, breaths["ve_l_min"]
    curves = {**breaths, "time": breaths["time_s"] / 60, "vo2": vo2, "vco2": vco2, "ve": ve}
    curves |= {"rer": vco2 / vo2, "ve_vo2": ve / vo2, "ve_vco2": ve / vco2}
    return curves | ({"o2_pulse": 1000 * vo2 / breaths["hr_bpm"]} if "hr_bpm" in breaths else {})


def _draw(axes: Axes, x: str, keys: tuple[str, ...], breaths: Breaths, means: Breaths) -> None:
    for key in keys:
        name, _, colour = CURVES[key]
        axes.plot(
            breaths[x], breaths[key], ".", color=colour, markersize=3, alpha=0.25 if x == "time" else 0.6
        )
        if x == "time":
            axes.plot(means[x], means[key], color=colour, linewidth=1.4, label=name)
    if len(keys) > 1:
        axes.legend(frameon=False, fontsize=8, loc="upper left")
        axes.set_ylabel(CURVES[keys[0]][1])
    else:
        axes.set_ylabel(_label(keys[0]), color=CURVES[keys[0]][2])
    values = np.concatenate([breaths[key] for key in keys])
    if np.isfinite(values).any():  # a cough or a swallow must not set the scale
        low, high = np.nanquantile(values, [0.01, 0.99])
        margin = 0.12 * (high - low) or 1
        axes.set_ylim(max(low - margin, 0), high + margin)


def _label(key: str) -> str:
    name, unit, _ = CURVES[key]
    return f"{name} ({unit})" if unit else name
