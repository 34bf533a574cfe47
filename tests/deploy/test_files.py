"""The installer itself runs against a scratch root in tests/benchmarks/installer.py."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest

from agent.settings import Settings
from deploy import setting
from tests.support.processes import require

DEPLOY = Path(setting.__file__).parent
TEMPLATE = (DEPLOY / "cardiod.toml").read_text()


def run(program, *arguments):
    done = subprocess.run([require(program), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_shell_scripts_pass_shellcheck():
    run("shellcheck", *DEPLOY.rglob("*.sh"), DEPLOY / "cardiod-garmin", DEPLOY.parent / ".ci/run")


@pytest.mark.parametrize("unit", sorted(DEPLOY.rglob("*.service")), ids=lambda path: path.name)
def test_units_verify(unit, tmp_path):
    copy = tmp_path / unit.name
    copy.write_text(re.sub(r"(?<=ExecStart=)\S+", sys.executable, unit.read_text()))
    assert "cardiod" not in run("systemd-analyze", "verify", copy).stderr


def test_the_service_is_rated_2_5_or_better():
    run("systemd-analyze", "security", "--offline=true", "--threshold=25", DEPLOY / "cardiod.service")


def test_the_settings_file_shows_every_default():
    shown, defaults = tomllib.loads(re.sub(r"(?m)^#(?=\w)", "", TEMPLATE)), msgspec.to_builtins(Settings())
    defaults["data"]["dir"] = "/var/lib/cardiod"
    assert shown == defaults


@pytest.mark.parametrize(
    "text",
    [
        TEMPLATE,
        "",
        "[web]",
        "[web]\n#password = ''\npassword = 'old'\n[mqtt]\npassword = 'x'",
        "[mqtt]\nuser='u'",
    ],
)
def test_one_setting_changes_and_the_rest_stays(text):
    value, expected = """ \\1 "é' # 🙂\n""", tomllib.loads(text)
    expected.setdefault("web", {})["password"] = value
    changed = setting.changed(text, "web", "password", value)
    assert tomllib.loads(changed) == expected
    assert changed.count("\n# ") == text.count("\n# ")


def test_the_projects_python_is_found_behind_its_links(tmp_path, monkeypatch):
    version = (DEPLOY.parent / ".python-version").read_text().strip()
    (tmp_path / "bin").mkdir()
    (tmp_path / f"bin/python{version}").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    found = subprocess.check_output([DEPLOY / "python.sh", tmp_path], text=True)
    assert found == f"{Path(sys.executable).resolve()}\n"
