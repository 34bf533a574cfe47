"""CPU time, wall time in brackets, and peak memory of each command, on a week and on ten years of data.

Arguments: a folder in which to keep the data between runs, and then words that choose among the commands.
"""

import compileall
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.commands import TEN_YEARS, WEEK, measure, prepared

YESTERDAY = time.strftime("%F", time.localtime(time.time() - 86400))
COMMANDS = [
    "--help",
    "status",
    "person list",
    "bp list",
    "bp average",
    "bp add 128/82 64",
    "note add hello",
    "forecast",
    "forecast",
    f"forecast --at {YESTERDAY}",
    "advice",
    "recovery",
    "recovery",
    "max-hr",
    "evaluate recovery",
    "evaluate forecast --model default",
    "evaluate forecast --model default --horizon 5",
    "report {scratch}/report.html",
    "export blood-pressure",
    "export blood-pressure --format fhir",
    "export steps",
    "export sleep",
    "export pauses",
    "export heart-rate",
    "export rr",
    "export rr --format json",
    "import {files}",
    "doctor database",
    "backup {scratch}/backup.db",
    "explain",
    "forecast --model rfsv",
    "evaluate forecast",
    "restore {scratch}/backup.db --force",
    "person remove me --yes",
]


def main(scratch, folder=None, *words):
    for package in ("agent", "drivers", "models"):  # as an installation does
        compileall.compile_dir(package, quiet=1)
    sizes = {Path(scratch, str(days)): prepared(folder or scratch, days) for days in (WEEK, TEN_YEARS)}
    for copy, original in sizes.items():
        shutil.copytree(original / "data", copy / "data")
    for command in COMMANDS:
        if not words or any(word in command for word in words):
            print(f"{command:46}", end="")
            for copy, original in sizes.items():
                arguments = command.format(files=original / "files", scratch=copy).split()
                cost = measure(copy, "cardiod", *arguments, keep_output=False)
                print(
                    f"{cost.cpu_s:8.2f} s ({cost.wall_s:6.2f}) {cost.peak_mib:4.0f} MiB", end="", flush=True
                )
            print()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary, *sys.argv[1:])
