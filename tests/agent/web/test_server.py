"""The daemon's page as a script meets it."""

import base64
import io
import socket
from email.message import Message

import pytest

from agent.errors import Failure
from agent.settings import Web
from agent.store import people, pressure
from agent.web import uploads
from agent.web.guard import Guard, Refusal
from tests.support.pages import text_of, unassigned_reading
from tests.support.processes import wait_until

LOG = b"time,systolic,diastolic,pulse\n2025-03-01T07:30:00+01:00,133,84,61\n"
MACHINE = socket.gethostname().partition(".")[0]


def basic(password):
    return "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()


def test_only_its_own_host_and_site_are_served(tmp_path, store, person, page):
    claim = f"/claim?reading={unassigned_reading(store)}"
    page.start()
    answer = page.request()
    assert (answer.status, answer.headers["Cache-Control"]) == (200, "no-store")
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
    assert page.request(Host="localhost:9999").status == page.request(method="HEAD").status == 200
    for host in ("other.invalid", "127.0.0.1.other.invalid", "x@localhost", "[", "", f"{MACHINE}.local"):
        refused = page.request(Host=host)
        assert (refused.status, "151/93" in refused.text) == (403, False), host

    for foreign in (
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert page.request(claim, "POST", **foreign).status == 403
        assert (page.request("/report", **foreign).status, page.request(**foreign).status) == (403, 200)
        assert page.request("/upload?name=log.csv", "POST", LOG, **foreign).status == 403
    assert page.request(claim).status == 404
    assert (len(pressure.readings(store, None)), list(tmp_path.glob("data/inbox/*/*"))) == (1, [])

    assert page.request(claim, "POST", Origin=page.url.rstrip("/")).status == 303
    assert "151/93" in text_of(page.request().text, "//*[@id='today']")
    other = people.add(store, "Bo")
    assert page.request(f"{claim}&person={other.slug}", "POST").status == 409
    assert page.request(claim, "POST").status == 400
    assert page.request("/?person=nobody").status == 404
    assert page.request("/?period=never").status == 200
    assert page.request("/report?person=me&from=soon").status == 400
    assert page.daemon.stop() == 0
    assert page.cli.json("status")["page"] is None


def test_a_password_guards_every_address_and_admits_the_machines_names(monkeypatch, person, page):
    monkeypatch.setenv("CARDIOD_WEB_PASSWORD", "grün:7")
    page.start()
    for method, path in (("GET", "/"), ("GET", "/live"), ("GET", "/report"), ("POST", "/upload")):
        for wrong in ("", basic(""), basic("grün"), "Basic \xe9", "Bearer grün:7"):
            answer = page.request(path, method, Authorization=wrong)
            assert (answer.status, answer.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    for host, status in ((MACHINE, 200), (f"{MACHINE}.local:8470", 200), (f"{MACHINE}.other.invalid", 403)):
        assert page.request(Host=host, Authorization=basic("grün:7")).status == status


def test_on_a_network_the_address_that_was_called_is_its_own():
    guard, headers = Guard.of(Web("0.0.0.0:8470", "secret")), Message()
    headers["Host"], headers["Authorization"] = "192.0.2.7:8470", basic("secret")
    guard.admit("/", headers, "192.0.2.7")
    with pytest.raises(Refusal, match="own name or address"):
        guard.admit("/", headers, "192.0.2.8")


@pytest.mark.parametrize("listen", ["0.0.0.0:8470", "[::]:8470", "192.0.2.7:80", "pi.local:8470"])
def test_any_address_but_loopback_needs_a_password(listen):
    with pytest.raises(Failure, match=r"needs web\.password"):
        Guard.of(Web(listen))


@pytest.mark.parametrize("listen", ["8470", ":8470", "localhost", "localhost:99999", "http://localhost:8470"])
def test_a_malformed_address_is_explained(listen):
    with pytest.raises(Failure, match="must be like"):
        Guard.of(Web(listen))


def test_a_taken_port_is_reported_and_tried_again(monkeypatch, cli, page):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        address = f"127.0.0.1:{squatter.getsockname()[1]}"
        monkeypatch.setenv("CARDIOD_WEB_LISTEN", address)
        page.daemon.start()
        assert "already in use" in wait_until(lambda: cli.json("status")["problems"].get("page"))
    wait_until(lambda: "page" not in cli.json("status")["problems"])
    assert f"The page: http://{address}/" in cli("status").stdout


def test_an_upload_is_imported_for_its_person(tmp_path, cli, page):
    cli("person", "add", "Zoë")
    cli("person", "add", "Bo")
    (tmp_path / "data/inbox/bo").mkdir(parents=True)
    (tmp_path / "data/inbox/bo/.upload-cut-by-a-crash").touch()
    page.start()
    assert page.request("/upload?name=log.csv", "POST", LOG).status == 400
    assert page.request("/upload?person=../bo&name=log.csv", "POST", LOG).status == 404
    assert page.request("/upload?person=bo", "POST", Content_Length=str(uploads.LARGEST + 1)).status == 413
    assert page.request("/upload?person=bo&name=../zoe/log.csv", "POST", LOG).status == 201
    assert wait_until(lambda: cli.export("blood-pressure", "--person", "bo"))[0]["systolic"] == 133
    assert list(tmp_path.glob("data/inbox/*/*")) == [tmp_path / "data/inbox/bo/log.csv"]

    page.request("/upload?person=bo&name=cut.zip", "POST", b"PK\x03\x04 and no more")
    wait_until(lambda: "cut.zip" in text_of(page.request("/?person=bo").text, "//*[@id='files']"))


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("Blutdruck März (1).csv", "Blutdruck März (1).csv"),
        ("C:\\Users\\bo\\run.FIT", "run.FIT"),
        ("..", "upload"),
        ("._.hidden\0\n.csv", "hidden__.csv"),
        ("log.TMP", "log.TMP.upload"),
        ("é" * 300 + ".csv", "é" * 98 + ".csv"),
    ],
)
def test_names_are_made_safe(name, safe):
    assert uploads.safe_name(name) == safe


def test_an_upload_replaces_nothing_and_leaves_nothing_half(tmp_path):
    folder = tmp_path / "inbox"
    for content in (b"one", b"two"):
        uploads.receive(folder, "log.csv", io.BytesIO(content), 3)
    with pytest.raises(Refusal, match="broke off"):
        uploads.receive(folder, "log.csv", io.BytesIO(b"th"), 5)
    kept = {each.name: each.read_bytes() for each in folder.iterdir()}
    assert kept == {"log.csv": b"one", "log (2).csv": b"two"}
