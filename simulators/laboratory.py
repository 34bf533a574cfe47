"""The table that a laboratory hands the made-up person after a ramp test on a cycle."""

import numpy as np

from simulators.person import RESTING_HR, VirtualPerson

PEAK_VO2, PEAK_HR, PEAK_W, THRESHOLDS = 2150, 172, 185, (0.6, 0.85)
RAMP_S, END_S, DAYS_AGO = (180, 780), 900, 40


def exercise_test_file(person: VirtualPerson) -> bytes:
    random, time = np.random.default_rng(person.seed), np.arange(2.0, END_S, 3)
    effort = np.interp(time, [60, *RAMP_S, END_S], [0.14, 0.25, 1, 0.35])
    vo2 = PEAK_VO2 * effort
    vco2 = 0.85 * vo2 + 0.8 * PEAK_VO2 * (effort - THRESHOLDS[0]).clip(0)
    ve = 2 + (26 * vco2 + 30 * PEAK_VO2 * (effort - THRESHOLDS[1]).clip(0)) / 1000
    depth = random.normal(1, 0.04, len(time))
    gases = [each * depth * random.normal(1, 0.01, len(time)) for each in (vo2, vco2, ve)]
    heart_rate = RESTING_HR + (PEAK_HR - RESTING_HR) * effort
    power = np.interp(time, RAMP_S, [20, PEAK_W], left=0, right=0)
    rows = np.column_stack([time, *gases, heart_rate, power]).round(1).tolist()
    day = person.dates[-min(DAYS_AGO, person.days)]
    lines = [f"Test date,{day}", "time,VO2,VCO2,VE,HR,power", *(",".join(map(str, row)) for row in rows)]
    return "".join(f"{line}\n" for line in lines).encode()
