import pytest


def test_a_reading_is_typed_listed_assigned_and_deleted(cli):
    cli("person", "add", "a")
    cli("bp", "add", "128/82", "64", "--at", "2025-03-01T07:30")
    (reading,) = cli.json("bp", "list")["readings"]
    assert [reading[key] for key in ("time", "systolic", "diastolic", "pulse")] == [
        "2025-03-01T07:30:00+01:00",
        128,
        82,
        64,
    ]

    cli("person", "add", "b")
    cli("bp", "assign", reading["id"], "--person", "b")
    assert [len(cli.json("bp", "list", "--person", name)["readings"]) for name in "ab"] == [0, 1]
    cli("bp", "delete", reading["id"], "no-such-id", status=1)
    assert reading["id"] in cli("bp", "list", "--person", "b").output
    cli("bp", "delete", reading["id"])
    assert cli.export("blood-pressure", "--person", "b") == []


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["80", "120"], 1, "systolic comes first"),
        (["120"], 2, "diastolic"),
        (["120/80", "--at", "2150-01-01"], 1, "future"),
        (["120/eighty"], 2, "'eighty' is not a whole number"),
        (["120/80", "280"], 2, "no plausible pulse"),
    ],
)
def test_a_wrong_reading_is_refused(cli, arguments, status, cause):
    assert cause in cli("bp", "add", *arguments, status=status).output
    assert cli.export("blood-pressure") == []


def test_a_very_high_typed_reading_says_what_to_do(cli):
    assert "repeat the measurement" in cli("bp", "add", "185", "100").output


def test_notes_are_kept_once_and_stay_text(cli):
    text = "'); DROP TABLE notes; \x1b[2J Zoë"
    cli("note", "add", "--at", "2025-03-01", "--treatment", text)
    cli("note", "add", "--at", "2025-03-01", text)
    cli("note", "add", "slept", "badly")
    first, second = cli.json("note", "list")["notes"]
    assert (first["time"], first["text"], first["treatment"]) == ("2025-03-01T00:00:00+01:00", text, True)
    assert (second["text"], second["treatment"]) == ("slept badly", False)
    assert "\x1b" not in cli("note", "list").output

    cli("note", "add", " ", status=1)
    cli("person", "add", "other")
    cli("note", "delete", first["id"], "--person", "other", status=1)
    cli("note", "delete", first["id"], "--person", "me")
    assert cli.json("note", "list", "--person", "me")["notes"] == [second]
