from datetime import date, datetime, timedelta

import lxml.html
import pytest

from tests.support.pages import measure_daily, text_of


def days_ago(days):
    return date.today() - timedelta(days)


def test_it_gives_the_period_with_treatments_but_no_private_notes(tmp_path, cli, store, person):
    measure_daily(store, person, 10, (150, 96), (140, 90), last=11)
    measure_daily(store, person, 10, (130, 80), (120, 70))
    measure_daily(store, person, 1, (200, 130), (200, 130), last=40)
    changed = datetime.combine(days_ago(10), datetime.min.time())
    cli("note", "add", "New tablets", "--treatment", "--at", changed)
    cli("note", "add", "A quarrel", "--at", changed)
    file = tmp_path / "report.html"

    cli("report", file, "--days", 30)
    text = text_of(file.read_text())
    assert "Whole period 135/84 140/88 130/80 60 80 20 in the hypertension range" in text
    assert f"Before {changed:%-d %b %Y} 145/93 150/96 140/90 60 40 10" in text
    assert f"From {changed:%-d %b %Y} 125/75 130/80 120/70 60 40 10 in the elevated range" in text
    assert "From 135/85 50% 40 readings" in text
    assert ("New tablets" in text, "quarrel" in file.read_text(), "200/130" in text) == (True, False, False)
    assert file.stat().st_mode & 0o077 == 0
    links = [link for _, _, link, _ in lxml.html.fromstring(file.read_text()).iterlinks()]
    assert all(link.startswith("data:") for link in links)

    cli("report", file, "--notes")
    assert "A quarrel" in file.read_text()
    assert "From 180/120 4 readings" in text_of(file.read_text())

    earlier = text_of(cli("report", "-", "--from", days_ago(12), "--to", days_ago(11)).stdout)
    assert "Whole period 145/93 150/96 140/90 60 8 2 too few readings" in earlier
    assert "New tablets" not in earlier


def test_a_minor_gets_no_range(cli, store, person):
    cli("person", "set", "me", "--born", days_ago(4000))
    measure_daily(store, person, 5)
    text = text_of(cli("report", "-").stdout)
    assert ("130/80" in text, "ESC" in text, "elevated" in text.lower()) == (True, False, False)


def test_an_old_log_is_reported_up_to_its_end(cli, store, person):
    measure_daily(store, person, 5, last=400)
    text = text_of(cli("report", "-").stdout)
    assert f"to {days_ago(400):%-d %b %Y} Blood pressure" in text
    assert "Whole period 130/80" in text


def test_a_reading_after_midnight_belongs_to_the_evening_before(cli):
    cli("bp", "add", 125, 81, "--at", "2025-03-02T00:30")
    assert "Sat 1 Mar 2025 125/81" in text_of(cli("report", "-").stdout)


def test_without_data_it_says_so(cli):
    assert "No readings in this period" in cli("report", "-").stdout


def test_it_replaces_no_other_file(tmp_path, cli):
    (log := tmp_path / "log.csv").write_text("time,systolic,diastolic\n")
    assert "is not a report" in cli("report", log, status=1).stderr
    assert log.read_text() == "time,systolic,diastolic\n"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["-", "--from", "2025-03-02", "--to", "2025-03-01"], 1, "after its end"),
        (["-", "--to", "0001-01-01"], 1, "after 1970"),
        (["-", "--from", "2025-03-02", "--days", "3"], 2, "not both"),
        (["report.pdf"], 2, "is HTML"),
    ],
)
def test_a_wrong_call_is_explained(cli, arguments, status, cause):
    assert cause in cli("report", *arguments, status=status).stderr
