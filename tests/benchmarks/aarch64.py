"""The locked aarch64 wheels on an emulated Cortex-A72 (Pi 4): import, fit, export and inference.

Needs root, debootstrap, micromamba and qemu-user-static. The results must equal this machine's own.
It shows that the code runs, not how fast a Pi is.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from simulators.person import VirtualPerson
from simulators.watch import write_history

PROJECT = Path(__file__).parents[2]
END = datetime(2026, 6, 1, tzinfo=UTC)
TOLERANCE = 0.02  # relative: results are rounded for people, and a fit may stop one step apart
CPU = """processor\t: {}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""
CARDIOD = ["-P", "-c", "from agent.cli import main; main()"]
# Whatever the commands happen not to need must load too.
LOAD_ALL = """
import importlib, pkgutil, platform
import lxml.etree, matplotlib.figure, onnxruntime, python_calamine, scipy.optimize, sklearn.ensemble, onnx
for top in map(importlib.import_module, ("agent", "drivers", "models")):
    for module in pkgutil.walk_packages(top.__path__, top.__name__ + "."):
        if not module.name.startswith("agent.demo"):
            importlib.import_module(module.name)
print(platform.machine(), "Python", platform.python_version(), "onnxruntime", onnxruntime.__version__)
"""


def run(*command, **variables):
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def emulated_python(folder):
    root, site = folder / "arm64", folder / "site"
    options = ["--arch=arm64", "--foreign", "--variant=minbase", "--include=libstdc++6"]
    run("debootstrap", *options, "bookworm", root)
    for package in (root / "var/cache/apt/archives").glob("*.deb"):
        run(
            "sh",
            "-c",
            'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink -C "$1"',
            package,
            root,
        )
    # onnxruntime crashes on this machine's own cpuinfo.
    if (root / "proc").is_symlink():
        (root / "proc").unlink()
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(map(CPU.format, range(os.cpu_count()))))
    version, python = (PROJECT / ".python-version").read_text().strip(), folder / "python"
    channel = ["--channel", "conda-forge", "--platform", "linux-aarch64"]
    run("micromamba", "create", "--quiet", "--yes", "--prefix", python, *channel, f"python={version}")
    uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--compile-bytecode"]
    target = ["--python", sys.executable, "--python-platform", "aarch64-manylinux_2_36", "--target", site]
    wheels = ["--only-binary", ":all:", "--no-binary", "cardiod", "--constraint", PROJECT / "constraints.txt"]
    run(*uv, *target, *wheels, PROJECT)
    qemu = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", root]
    return ["env", f"PYTHONPATH={site}", *qemu, python / f"bin/python{version}"]


def results(python, history, data):
    variables = {"CARDIOD_CONFIG": os.devnull, "CARDIOD_DATA_DIR": str(data), "TZ": "UTC"}
    run(*python, *CARDIOD, "import", history, **variables)
    return {
        name: json.loads(run(*python, *CARDIOD, name, "--at", END.isoformat(), "--json", **variables))
        for name in ("forecast", "recovery", "advice")
    }


def numbers(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in numbers(part)]
    return [value] if isinstance(value, int | float) else []


def children_cpu_s():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with tempfile.TemporaryDirectory(prefix="cardiod-arm64-") as scratch:
        folder = Path(scratch)
        write_history(VirtualPerson(1, 240, END.timestamp(), effect_mmhg=6), folder / "history")
        python = emulated_python(folder)
        print("every module loads on", run(*python, "-P", "-c", LOAD_ALL), end="", flush=True)
        began = children_cpu_s()
        native = results([sys.executable], folder / "history", folder / "native")
        between = children_cpu_s()
        emulated = results(python, folder / "history", folder / "emulated")
        print(f"CPU: {between - began:.1f} s native, {children_cpu_s() - between:.1f} s emulated")
    for name, result in emulated.items():
        pairs = list(zip(numbers(result), numbers(native[name]), strict=True))
        worst = max((abs(ours - theirs) / max(abs(theirs), 1) for ours, theirs in pairs))
        print(f"{name}: {result['status']}, {len(pairs)} numbers, largest relative difference {worst:.2g}")
        assert result["status"] == "ok"
        assert worst <= TOLERANCE


if __name__ == "__main__":
    main()
