"""Runs an installed command and tells what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

WEEK, TEN_YEARS = 7, 3650


class Cost(NamedTuple):
    cpu_s: float
    peak_mib: float
    output: str
    wall_s: float


def measure(scratch, command, *arguments, keep_output=True):
    environment = os.environ | {"CARDIOD_DATA_DIR": str(Path(scratch, "data")), "TZ": "Europe/Berlin"}
    program = Path(sys.executable).with_name(command)
    stdout = subprocess.PIPE if keep_output else subprocess.DEVNULL
    began = time.monotonic()
    with subprocess.Popen([program, *arguments], env=environment, stdout=stdout, text=True) as child:
        output = child.stdout.read() if keep_output else ""
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, output
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output, time.monotonic() - began)


def prepared(folder, days):
    """A folder with `files`, `minutes.csv` and the `data` that came of them. It is built only once."""
    own = Path(folder, f"{days}-days")
    if not (own / "done").exists():
        # In a child, because a process's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-m", "tests.benchmarks.years", own, str(days)], check=True)
        for name in ("files", "minutes.csv"):
            cost = measure(own, "cardiod", "import", own / name)
            print(f"import {name}, {days} days: {cost.cpu_s:.2f} s, {cost.peak_mib:.0f} MiB", flush=True)
        (own / "done").touch()
    return own
