"""Installed outside the checkout, with only what it declares, cardiod runs the demo."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import require

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.mark.timeout(600)
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(tmp_path, route):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    if route == "wheel":
        run(*UV, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, cwd=source)
        origin = next(tmp_path.glob("*.whl")).as_uri()
    else:
        git = [require("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in ("init -q", "add .", "commit -qm copy"):
            run(*git, *step.split(), cwd=source)
        origin = f"git+{source.as_uri()}"
    run(*UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    pinned = ["--constraint", ROOT / "constraints.txt"]
    run(*UV, "pip", "install", "--python", "env", *pinned, f"cardiod[demo] @ {origin}", cwd=tmp_path)
    shutil.rmtree(source)

    awaited = {"status", "heart_rate", "reading", "blood_pressure", "forecast", "advice", "recovery"}
    command = [tmp_path / "env/bin/cardiod", "demo", "--json", "--seconds", "150"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as demo:
        for line in demo.stdout:
            message = json.loads(line)
            if message["payload"] == "online" or message["payload"].get("status", "ok") == "ok":
                awaited.discard(message["topic"].rpartition("/")[2])
            if not awaited:
                demo.terminate()
                break
        demo.communicate()
    assert (awaited, demo.returncode) == (set(), 0)
