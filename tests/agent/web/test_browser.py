"""The page and the report in headless Chromium."""

import re
import subprocess
import time
from datetime import datetime, timedelta

import pytest

from agent.demo.run import move_in
from agent.store import notes, people
from simulators.person import VirtualPerson
from simulators.strap import Strap, packet
from tests.support.browser import DESKTOP, PHONE
from tests.support.pages import MARKUP, unassigned_reading
from tests.support.processes import CARDIOD, wait_until

SECTIONS = ("pressure", "messages", "advice", "recovery", "readiness", "exercise-test", "devices")
A4, LETTER = (8.27, 11.69), (8.5, 11)


def look_at(browser, url):
    """At each width and in each scheme, it fits, asks only for itself, and causes no complaint."""
    for width in (PHONE, DESKTOP):
        for scheme in ("dark", "light"):
            browser.open(url, width, scheme)
            assert browser.run("document.documentElement.scrollWidth") == width
            ground = browser.run("getComputedStyle(document.body).backgroundColor")
            assert (int(re.search(r"\d+", ground)[0]) < 50) == (scheme == "dark")
            asked = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
            assert all(each.startswith((url.partition("?")[0], "data:")) for each in asked)
            assert browser.complaints() == []


def test_a_full_page_with_markup_for_names_and_notes(store, browser, page):
    person = move_in(store, VirtualPerson(1, 90, time.time(), effect_mmhg=5))
    people.update(store, person, name=MARKUP)
    people.add(store, "W" * 80)
    notes.add(store, person.id, datetime.now(person.zone) - timedelta(60), MARKUP + "x" * 300, treatment=True)
    unassigned_reading(store)
    page.start()
    wait_until(lambda: "Gas exchange" in page.request().text, 150)

    look_at(browser, page.url)
    for place in ("h1", "#top", "#unassigned", "#messages", "#devices", "title"):
        assert MARKUP in browser.text(place)
    assert browser.run("document.images.length") == 0
    for section in ("pressure", "advice", "recovery", "readiness", "exercise-test"):
        assert browser.run(f"document.querySelector('#{section} .chart .line').getBBox().width") > 100
    assert "Forecast, 80%" in browser.text("#pressure")

    browser.click("#report button")
    wait_until(lambda: "Latest exercise test" in browser.text(), 150)
    assert MARKUP in browser.text("h1")
    assert MARKUP in browser.text(".notes")
    assert (browser.run("document.images.length"), browser.complaints()) == (0, [])
    for paper in (A4, LETTER):
        assert len(re.findall(rb"/Type /Page\b", browser.pdf(paper))) in (2, 3)


def test_from_an_empty_page_to_an_upload_a_claim_and_a_live_strap(tmp_path, cli, store, bluez, browser, page):
    page.start()
    look_at(browser, page.url)
    assert "cardiod person add" in browser.text()
    cli("person", "add", "Zoë")
    cli("person", "add", "Bo")
    wait_until(lambda: "Zoë" in browser.text("h1"))
    look_at(browser, f"{page.url}?person=bo")
    assert all(browser.text(f"#{section} .empty") for section in SECTIONS)

    (tmp_path / "log.csv").write_text("time,systolic,diastolic\n2025-03-01T07:30:00+01:00,133,84\n")
    browser.choose_files("#upload", tmp_path / "log.csv")
    wait_until(lambda: "133/84" in browser.text("#today"))
    assert "log.csv: received" in browser.text("#uploads")

    unassigned_reading(store)
    wait_until(lambda: "151/93" in browser.text("#unassigned"))
    browser.click("#unassigned button:last-child")
    wait_until(lambda: "151/93" in browser.text("#today"))
    assert len(cli.export("blood-pressure", "--person", "bo")) == 2

    cli("pair", bluez.add(Strap(source=[packet(97)] * 999)).address, "--person", "bo")
    wait_until(lambda: "97 bpm" in browser.text("#live"))
    assert page.live("zoe")["bpm"] is None
    assert page.daemon.stop() == 0
    wait_until(lambda: "No connection to cardiod" in browser.text("main"))
    assert "97" not in browser.text("#live")


def test_a_form_on_another_site_claims_nothing(tmp_path, cli, store, person, browser, page):
    reading = unassigned_reading(store)
    page.start()
    form = tmp_path / "other.html"
    form.write_text(
        f'<form method="post" action="{page.url}claim?reading={reading}"><button></button></form>'
    )
    browser.open(form.as_uri())
    browser.click("button")
    wait_until(lambda: "Another site" in browser.text())
    assert cli.json("status")["unassigned"] == 1


def test_the_demo_prints_the_address_of_its_page(browser):
    pytest.importorskip("amqtt")
    command = [CARDIOD, "demo", "--seconds", "150"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as demo:
        try:
            browser.open(next(found[0] for line in demo.stderr if (found := re.search(r"http://\S+", line))))
            wait_until(lambda: "Live from the strap" in browser.text("#live") and browser.text("#unassigned"))
            assert "walking to work" in browser.text("#messages")
        finally:
            demo.terminate()
