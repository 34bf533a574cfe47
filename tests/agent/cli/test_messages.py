import pytest


@pytest.mark.parametrize("command", ["hrv", "cpet", "restore"])
def test_a_missing_file_is_named_in_plain_words(cli, tmp_path, command):
    missing = tmp_path / "missing"
    assert cli(command, missing, status=1).stderr == f"Error: {missing}: No such file or directory.\n"
