"""The manual cannot fall behind the product unnoticed."""

import re
from pathlib import Path

import click
import msgspec
import pytest

from agent.analysis.catalogue import ANALYSES
from agent.cli import main
from agent.mqtt import values
from agent.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def leaves(group, path=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command, (*path, name))
        elif not command.hidden:
            yield " ".join((*path, name)), command


def test_every_command_has_help_and_is_listed():
    missing = [
        name for name, command in leaves(main) if not command.help or f"`{name}" not in page("commands.md")
    ]
    assert missing == []


def test_every_setting_is_described():
    sections = msgspec.structs.fields(Settings)
    keys = [f"`{section.name}.{key}`" for section in sections for key in section.type.__struct_fields__]
    assert [key for key in keys if key not in page("settings.md")] == []


def test_the_mqtt_reference_is_the_table_of_values():
    assert values.reference() in page("mqtt.md")
    assert all(f"{name}`" in page("mqtt.md") for name in ANALYSES)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_documented_options_exist(path):
    commands = dict(leaves(main))
    for call in re.findall(r"cardiod ([a-z][^`\n|#]*)", path.read_text()):
        for name in [name for name in commands if f"{call} ".startswith(f"{name} ")]:
            known = {"--help"} | {
                each for option in commands[name].params for each in option.opts + option.secondary_opts
            }
            assert set(re.findall(r"--[a-z-]+", call)) <= known, call
