import pytest

from agent.cli import main


@pytest.mark.parametrize("command", ["hrv", "cpet", "restore"])
def test_a_missing_file_is_named_in_plain_words(cli, tmp_path, command):
    missing = tmp_path / "missing"
    assert cli(command, missing, status=1).stderr == f"Error: {missing}: No such file or directory.\n"


@pytest.mark.parametrize(
    "group", [name for name, each in main.commands.items() if hasattr(each, "commands")] + [""]
)
def test_no_summary_in_the_help_is_cut_short(cli, group):
    assert "..." not in cli(*group.split(), "--help").stdout.partition("Commands:")[2]
