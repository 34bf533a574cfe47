"""This agent's names on the broker. Every new Pi has the same host name, so both get a stored suffix."""

import secrets
import socket
from dataclasses import dataclass

from agent.settings import Mqtt
from agent.store.database import Store
from agent.store.people import slugify


@dataclass(frozen=True, slots=True)
class Identity:
    node: str
    client_id: str

    def topic(self, below: str) -> str:
        return f"cardiod/{self.node}/{below}"


def identity(store: Store, settings: Mqtt) -> Identity:
    host = slugify(socket.gethostname().partition(".")[0]) or "cardiod"
    node = settings.node or store.remember("node", f"{host}-{secrets.token_hex(3)}")
    return Identity(node, f"cardiod-{store.remember('client_suffix', secrets.token_hex(6))}")
