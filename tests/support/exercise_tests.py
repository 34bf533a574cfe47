"""Invented exercise tests, whose thresholds and phases are known."""

import numpy as np

STARTS = {"Rest": 0, "Warmup": 60, "Exercise": 240, "Recovery": 840}


def ramp(seed=0, peak=3000, first=0.6, second=0.85, recovery_s=120, peak_hr=185, warmup=0.25, noise=0.03):
    """Columns by name. The thresholds `first` and `second`, and `warmup`, are shares of the peak."""
    random = np.random.default_rng(seed)
    time = np.arange(2, 840 + recovery_s, 3.0)
    share = np.interp(time, [60, 90, 240, 840, 900, 1200], [0.1, warmup, warmup, 1, 0.45, 0.15])
    vo2 = peak * share
    vco2 = 0.85 * vo2 + 0.8 * peak * np.maximum(share - first, 0)
    ve = (25 * vco2 + 30 * peak * np.maximum(share - second, 0)) / 1000 + 2
    depth = 1 + noise * random.normal(size=len(time))

    def measured(values):
        return values * depth * (1 + noise / 3 * random.normal(size=len(time)))

    return {
        "time": time,
        "VO2": measured(vo2).round(),
        "VCO2": measured(vco2).round(),
        "VE": measured(ve).round(1),
        "HR": (peak_hr * (0.33 + 0.67 * share)).round(),
        "VT": measured(0.5 + 2 * share).round(2),
        "power": np.select([time < 60, time < 240, time < 840], [0, 30, 30 + (time - 240) / 2.5], 0).round(),
        "phase": np.array(list(STARTS))[np.searchsorted(list(STARTS.values()), time, "right") - 1],
    }


def without(columns, *names):
    return {name: values for name, values in columns.items() if name not in names}


def rows_of(columns):
    cells = [
        [f"{value:g}" if isinstance(value, float) else str(value) for value in each]
        for each in columns.values()
    ]
    return [list(columns), *map(list, zip(*cells, strict=True))]


def text_of(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def write(path, columns):
    path.write_text(text_of(rows_of(columns)))
    return path


def write_cohort(folder, groups, each=6):
    """`groups` gives `ramp`'s options for each label. Returns the table of subjects."""
    rows = [["subject", "label", "weight_kg", "file"]]
    for label, options in groups.items():
        for _ in range(each):
            write(folder / f"{len(rows)}.csv", ramp(len(rows), **options))
            rows.append([str(len(rows)), label, "70", f"{len(rows)}.csv"])
    (folder / "subjects.csv").write_text(text_of(rows))
    return folder / "subjects.csv"
