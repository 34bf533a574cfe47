"""Nothing leaves the machine but to the broker."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.processes import CARDIOD, free_port, require

IMPORT_EVERYTHING = """
import importlib, os, pkgutil, sys

class Guard:
    def find_spec(self, name, path, target=None):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)  # before it can load

sys.meta_path.insert(0, Guard())
package = importlib.import_module(sys.argv[1])
for module in pkgutil.walk_packages(package.__path__, sys.argv[1] + "."):
    importlib.import_module(module.name)
sys.modules["models.onnx_model"].Model(b"").inputs
"""

HOUSEHOLD = """
set -e
{ip} link set lo up
printf 'user root\\nlistener {port} 127.0.0.1\\nallow_anonymous true\\n' > broker.conf
{mosquitto} -c broker.conf 2>broker.log &
{cardiod} simulate files --days 30 "$CARDIOD_DATA_DIR/inbox/me"
{strace} -f -qq -e trace=connect,sendto,sendmsg,execve -o trace sh -c '
    {cardiod} run & daemon=$!
    until [ "$({python} fitted.py)" -ge 3 ]; do sleep 0.5; done
    kill $daemon; wait $daemon
    {cardiod} forecast'
"""
FITTED = """
import os, sqlite3
try:
    path = os.environ["CARDIOD_DATA_DIR"] + "/cardiod.db"
    database = sqlite3.connect(f"file:{path}?mode=ro", uri=True)
    print(database.execute("select count(*) from models").fetchone()[0])
except sqlite3.Error:
    print(0)
"""


@pytest.mark.parametrize("package", ["agent", "models"])
@pytest.mark.parametrize("before", [None, "0"])
def test_the_package_switches_telemetry_off_before_onnxruntime_loads(package, before):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment |= {"ORT_DISABLE_TELEMETRY": before} if before else {}
    seen = subprocess.check_output(
        [sys.executable, "-c", IMPORT_EVERYTHING, package], env=environment, text=True
    )
    assert seen == "1\n"


def test_no_process_connects_anywhere_but_to_the_broker(tmp_path, monkeypatch):
    alone = [require("unshare"), "--map-root-user", "--net", "--pid", "--kill-child"]
    if subprocess.run([*alone, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    port, programs = free_port(), {name: require(name) for name in ("ip", "mosquitto", "strace")}
    monkeypatch.setenv("CARDIOD_MQTT_URL", f"mqtt://127.0.0.1:{port}")
    (tmp_path / "fitted.py").write_text(FITTED)
    script = HOUSEHOLD.format(port=port, cardiod=CARDIOD, python=sys.executable, **programs)
    subprocess.run([*alone, "sh", "-c", script], cwd=tmp_path, check=True, timeout=170)

    trace = (tmp_path / "trace").read_text()
    assert "agent.worker" in trace
    assert set(re.findall(r"sa_family=AF_INET6?, ([^}]*)}", trace)) == {
        f'sin_port=htons({port}), sin_addr=inet_addr("127.0.0.1")'
    }


def test_the_daemon_loads_no_heavy_library():
    script = "import sys, agent.cli, agent.daemon; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "bleak" in loaded
    assert not loaded & {"sklearn", "scipy", "onnx", "onnxruntime", "matplotlib", "pandas", "simulators"}
