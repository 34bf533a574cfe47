import pytest


def test_the_first_use_creates_me_in_the_system_zone(cli):
    cli("export", "steps")
    (me,) = cli.json("person", "list")["people"]
    assert me["slug"] == "me"
    assert me["timezone"] == "Europe/Berlin"


def test_names_become_distinct_safe_slugs_that_never_change(cli):
    for name in ("Zoë", "Zoé", "a/b #+.c", "李", "Unassigned"):
        cli("person", "add", name)
    cli("person", "set", "Zoë", "--name", "Zo", "--height", 170)
    listed = cli.json("person", "list")["people"]
    assert [each["slug"] for each in listed] == ["zoe", "zoe-2", "a-b-c", "person", "unassigned-2"]
    assert (listed[0]["name"], listed[0]["height_cm"]) == ("Zo", 170)


def test_with_several_people_a_command_needs_a_name(cli):
    cli("person", "add", "Anna")
    cli("person", "add", "Ben")
    assert "Anna, Ben" in cli("export", "steps", status=2).stderr
    assert "NAME of one of: Anna, Ben" in cli("person", "set", "--sex", "male", status=2).stderr
    assert "nobody called" in cli("export", "steps", "--person", "Ana", status=1).stderr
    assert "already someone" in cli("person", "add", "anna", status=1).stderr


@pytest.mark.parametrize(
    "option", [("--born", "2999-01-01"), ("--timezone", "Mars/Base"), ("--height", "1.8")]
)
def test_impossible_details_are_a_wrong_call(cli, option):
    assert option[0] in cli("person", "add", "Anna", *option, status=2).stderr


def test_removing_a_person_leaves_no_trace_in_the_data_folder(tmp_path, cli):
    cli("person", "add", "Anna")
    cli("person", "add", "Bartholomew")
    cli("note", "add", "a private remark", "--person", "Bartholomew")
    (tmp_path / "data/inbox/bartholomew").mkdir(parents=True)
    (tmp_path / "data/inbox/bartholomew/diary.txt").write_text("a private remark")
    cli("person", "remove", "Bartholomew", "--yes")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert b"Anna" in stored
    assert b"private remark" not in stored
    assert b"Bartholomew" not in stored


def test_the_list_is_in_words(cli):
    assert "Nobody yet" in cli("person", "list").stdout
    cli("person", "add", "Anna", "--height", 170, "--beta-blockers", "--target", "130/80")
    listed = "Anna: topics under anna/, Europe/Berlin, 170 cm, on beta-blockers, target 130/80\n"
    assert cli("person", "list").stdout == listed
