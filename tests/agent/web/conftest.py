import http.client
import json
from urllib.parse import urlsplit

import pytest

from tests.support.browser import Browser
from tests.support.processes import wait_until


class Page:
    """The page of a real daemon."""

    def __init__(self, cli, daemon):
        self.cli, self.daemon, self.url = cli, daemon, None

    def start(self):
        self.daemon.start()
        self.url = wait_until(lambda: self.cli.json("status")["page"])

    def request(self, path="/", method="GET", body=None, **headers):
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)
        try:
            connection.request(
                method, path, body, {key.replace("_", "-"): each for key, each in headers.items()}
            )
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def live(self, slug):
        return json.loads(self.request(f"/live?person={slug}").text)


@pytest.fixture
def page(cli, daemon):
    yield Page(cli, daemon)
    assert "Traceback" not in daemon.log


@pytest.fixture(scope="session")
def browser():
    with Browser() as started:
        yield started
