"""Runs an installed command and tells what it cost."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_s: float
    peak_mib: float
    output: str


def measure(scratch, command, *arguments):
    environment = os.environ | {"CARDIOD_DATA_DIR": str(Path(scratch, "data")), "TZ": "Europe/Berlin"}
    program = Path(sys.executable).with_name(command)
    with subprocess.Popen([program, *arguments], env=environment, stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, output
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)
