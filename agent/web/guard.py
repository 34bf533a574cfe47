"""Who may see the page, and who may change something through it."""

import base64
import hmac
import ipaddress
import socket
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from urllib.parse import urlsplit

from agent.errors import Failure
from agent.settings import Web

HOME_DOMAINS = ("", ".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain", ".fritz.box")


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, text: str) -> None:
        super().__init__(text)
        self.status = status


@dataclass(frozen=True, slots=True)
class Guard:
    host: str
    port: int
    password: str

    @classmethod
    def of(cls, web: Web) -> Guard:
        host, port = _split(web.listen)
        if not host or port is None:
            raise Failure(f"web.listen is {web.listen!r}, and must be like 127.0.0.1:8470 or [::1]:8470.")
        if not (web.password or _is_loopback(host)):
            raise Failure(f"The page is off: others can reach {web.listen}, so it needs web.password.")
        return cls(host, port, web.password)

    def admit(self, path: str, headers: Message, reached_at: str) -> None:
        """`reached_at` is this machine's address on the request's connection."""
        if not self._is_ours(_split(headers.get("Host", ""))[0], reached_at):
            raise Refusal(HTTPStatus.FORBIDDEN, "Open the page under this machine's own name or address.")
        if path != "/" and _is_cross_site(headers):
            raise Refusal(HTTPStatus.FORBIDDEN, "Another site may link to the page, and do nothing else.")
        if self.password and not hmac.compare_digest(_password(headers), self.password.encode()):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "Sign in with any user name and the page's password.")

    def _is_ours(self, name: str, reached_at: str) -> bool:
        """Anyone on a network can point a home name at loopback, so those count only behind the password."""
        machine = socket.gethostname().lower()
        names = {machine, *(machine.partition(".")[0] + domain for domain in HOME_DOMAINS)}
        names |= {self.host, reached_at.removeprefix("::ffff:")}
        return _is_loopback(name) or (bool(self.password) and name.removesuffix(".") in names)


def _split(authority: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{authority}")
        is_plain = parts.netloc == authority and parts.username is None
        return (parts.hostname or "", parts.port) if is_plain else ("", None)
    except ValueError:
        return "", None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_cross_site(headers: Message) -> bool:
    """A browser says where a request comes from in one of these headers. A script of the owner's need not."""
    own = {f"{scheme}://{headers['Host']}" for scheme in ("http", "https")}
    origin, site = headers.get("Origin"), headers.get("Sec-Fetch-Site")
    return site not in (None, "none", "same-origin") or origin not in (None, *own)


def _password(headers: Message) -> bytes:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    try:
        return base64.b64decode(token).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
