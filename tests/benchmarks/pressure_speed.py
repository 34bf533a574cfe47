"""CPU time and memory of whole processes, beside the paper's pipeline on pmdarima, scikit-learn and shap."""

import compileall
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Both pressures at one horizon, from a ready table of features.
LOAD = "import pickle, sys\nsittings, known = pickle.loads(open(sys.argv[1], 'rb').read())\n"
STOCK = """
import numpy as np, pmdarima, shap
from sklearn.ensemble import RandomForestRegressor
grid = np.arange(sittings.time[0], sittings.time[-1], 43200)
columns = [np.nan_to_num(each, nan=np.nanmedian(each)) for each in known.values()] + [sittings.time % 86400]
for values in sittings.pressures.T:
    arima = pmdarima.auto_arima(np.interp(grid, sittings.time, values), m=2, suppress_warnings=True)
    columns.append(np.interp(sittings.time, grid, arima.predict_in_sample()))
samples = np.column_stack(columns)
for values in sittings.pressures.T:
    forest = RandomForestRegressor(500, max_features=0.33, random_state=0).fit(samples, values)
    importance = np.abs(shap.TreeExplainer(forest).shap_values(samples)).mean(axis=0)
    forest.fit(samples[:, importance >= np.median(importance)], values)
"""
OURS = """
from models.pressure import rfsv
table = rfsv.table(sittings, rfsv.fit_arima(sittings), sittings.time, sittings.utc_offset, 0, known)
for values in sittings.pressures.T:
    {}
"""
PIPELINES = {
    "the paper's pipeline on stock libraries": STOCK,
    "our RFSV": OURS.format("rfsv.refit(rfsv.forest(table, values), table, values)"),
    "our RFSV, exported and checked": OURS.format("rfsv.fit(table, values)"),
}
CARDIOD = str(Path(sys.executable).with_name("cardiod"))
REPEATS = 3


def prepare(folder):
    import numpy as np

    from models.pressure import features
    from simulators.person import VirtualPerson
    from tests.support.cohorts import watch_wearer
    from tests.support.logs import write_virtual

    subject = watch_wearer(7, 3)
    known = {
        key: values for key, values in subject.features(features.ALL).items() if np.isfinite(values).any()
    }
    (folder / "table").write_bytes(pickle.dumps((subject.sittings, known)))
    for package in ("agent", "drivers", "models"):  # as an installation does
        compileall.compile_dir(package, quiet=1)
    for days in (90, 1826):
        files = write_virtual(folder / f"files-{days}", VirtualPerson(7, days, time.time(), 3))
        run([CARDIOD, "import", files], folder / f"data-{days}")


def run(command, data):
    """CPU seconds and MiB."""
    settings = {"CARDIOD_DATA_DIR": str(data), "TZ": "Europe/Berlin", "OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a child, because a process's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-m", __spec__.name, folder], check=True)
        for name, code in PIPELINES.items():
            runs = [
                run([sys.executable, "-c", LOAD + code, folder / "table"], folder) for _ in range(REPEATS)
            ]
            print("{}: {:.2f} s, {:.0f} MiB".format(name, *min(runs)), flush=True)
        quick = ["evaluate", "forecast", "--model", "default", "--model", "running_mean"]
        for days in (90, 1826):
            for command in (["forecast"], ["advice"], quick):
                runs = []
                for _ in range(1 if command is quick else REPEATS):  # each on a copy with no stored model
                    shutil.copytree(folder / f"data-{days}", folder / "copy")
                    runs.append(run([CARDIOD, *command], folder / "copy"))
                    shutil.rmtree(folder / "copy")
                print(
                    "{}, {} days: {:.2f} s, {:.0f} MiB".format(" ".join(command), days, *min(runs)),
                    flush=True,
                )


if __name__ == "__main__":
    prepare(Path(sys.argv[1])) if sys.argv[1:] else main()
