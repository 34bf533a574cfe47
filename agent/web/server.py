"""HTTP, on threads beside the event loop, so that a slow browser stalls no radio.

The standard library's server is used because aiohttp alone would take 10 of the daemon's 70 MiB.
"""

import logging
import socket
import sqlite3
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from io import BufferedIOBase
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl

from agent.errors import Failure
from agent.web.guard import Guard, Refusal
from agent.web.rendering import policy

log = logging.getLogger(__name__)

MOST_CONNECTIONS, SILENCE_S = 32, 30
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True, slots=True)
class Request:
    query: dict[str, str]
    body: BufferedIOBase
    size: int


@dataclass(frozen=True, slots=True)
class Response:
    text: str
    kind: str = "text/plain"
    status: HTTPStatus = HTTPStatus.OK
    headers: dict[str, str] = field(default_factory=dict)


Routes = dict[tuple[str, str], Callable[[Request], Response]]


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = MOST_CONNECTIONS
    timeout = 0

    def __init__(self, guard: Guard, routes: Routes) -> None:
        self.guard, self.routes = guard, routes
        self.address_family = socket.AF_INET6 if ":" in guard.host else socket.AF_INET
        self._places = threading.BoundedSemaphore(MOST_CONNECTIONS)
        super().__init__((guard.host, guard.port), Handler)

    @property
    def url(self) -> str:
        host = self.guard.host
        if host in ("0.0.0.0", "::"):
            host = f"{socket.gethostname().partition('.')[0]}.local"
        return f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/"

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # which is a browser that has gone
            log.exception("A request for the page failed")


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = SILENCE_S

    def do_GET(self) -> None:
        response = self._response()
        body = response.text.encode()
        self.send_response_only(response.status)
        headers = HEADERS | response.headers
        headers["Content-Security-Policy"] = f"{policy()}; frame-ancestors 'none'"
        headers["Content-Type"], headers["Content-Length"] = f"{response.kind}; charset=utf-8", str(len(body))
        if response.status == HTTPStatus.UNAUTHORIZED:
            headers["WWW-Authenticate"] = 'Basic realm="cardiod", charset="UTF-8"'
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def _response(self) -> Response:
        path, _, query = self.path.partition("?")
        size = self.headers.get("Content-Length", "0")
        try:
            self.server.guard.admit(path, self.headers, self.connection.getsockname()[0])
            if not (route := self.server.routes.get((self.command.replace("HEAD", "GET"), path))):
                raise Refusal(HTTPStatus.NOT_FOUND, "There is nothing here. The page is at /.")
            if "Transfer-Encoding" in self.headers or not (size.isdecimal() and len(size) < 20):
                raise Refusal(HTTPStatus.LENGTH_REQUIRED, "A request needs a Content-Length.")
            return route(Request(dict(parse_qsl(query)), self.rfile, int(size)))
        except Refusal as refusal:
            return Response(str(refusal), status=refusal.status)
        except Failure as error:
            return Response(str(error), status=HTTPStatus.BAD_REQUEST)
        except CancelledError:
            return Response("cardiod is stopping.", status=HTTPStatus.SERVICE_UNAVAILABLE)
        except (OSError, sqlite3.Error) as error:
            return Response(f"That failed: {error}.", status=HTTPStatus.INTERNAL_SERVER_ERROR)

    def log_message(self, format: str, *args: Any) -> None:
        log.debug("page: %a", format % args)
