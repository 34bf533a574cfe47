"""Home Assistant's discovery: one device for each person, each strap and cuff, and the agent itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import msgspec

from agent.mqtt.identity import Identity
from agent.mqtt.values import DEVICE_VALUES, EVENTS, PERSON_VALUES, Value
from agent.store.devices import Device
from agent.store.people import UNASSIGNED, Person, slugify

Component = dict[str, object]


@dataclass(frozen=True, slots=True)
class Discovery:
    """Each method gives one retained message: its topic and its payload."""

    identity: Identity
    prefix: str

    def agent(self) -> tuple[str, str]:
        events = {kind: self._event(UNASSIGNED, kind, f"Unassigned {kind}") for kind in EVENTS}
        return self._message(UNASSIGNED, f"cardiod {self.identity.node}", "cardiod", events)

    def person(self, person: Person) -> tuple[str, str]:
        components = _sensors(PERSON_VALUES, self.identity.topic(f"{person.slug}/{{}}"))
        components |= {kind: self._event(person.slug, kind, kind.title()) for kind in EVENTS}
        return self._message(f"person-{person.slug}", person.name, "Person", components)

    def device(self, device: Device, state_topic: str) -> tuple[str, str]:
        sensors = _sensors(DEVICE_VALUES, state_topic)
        components = {key: sensor | {"entity_category": "diagnostic"} for key, sensor in sensors.items()}
        return self._message(
            f"device-{slugify(device.address)}", device.name, device.kind.title(), components
        )

    def _event(self, slug: str, kind: str, name: str) -> Component:
        return {
            "platform": "event",
            "name": name,
            "state_topic": self.identity.topic(f"{slug}/{kind}"),
            "event_types": [kind],
            "value_template": f"{{{{ dict(value_json, event_type='{kind}') | to_json }}}}",
        }

    def _message(self, key: str, name: str, model: str, components: dict[str, Component]) -> tuple[str, str]:
        unique = f"cardiod_{self.identity.node}_{key}"
        config = {
            "device": {"identifiers": [unique], "name": name, "model": model, "manufacturer": "cardiod"},
            "origin": _origin(),
            "availability_topic": self.identity.topic("status"),
            "qos": 1,
            "components": {
                part: each | {"unique_id": f"{unique}_{part}"} for part, each in components.items()
            },
        }
        return f"{self.prefix}/device/{unique}/config", msgspec.json.encode(config).decode()


@cache
def _origin() -> dict[str, str]:
    return {"name": "cardiod", "sw_version": version("cardiod")}


def _sensors(values: Iterable[Value], topic: str) -> dict[str, Component]:
    return {slugify(value.name): _sensor(value, topic.format(value.topic)) for value in values}


def _sensor(value: Value, topic: str) -> Component:
    attributes = ", ".join(f"'{path.rpartition('.')[2]}': {_lookup(path)}" for path in value.attributes)
    sensor = {
        "platform": "sensor",
        "name": value.name,
        "state_topic": topic,
        "value_template": f"{{{{ {_lookup(value.path)} }}}}",
        "unit_of_measurement": value.unit,
        "state_class": value.unit and "measurement",
        "device_class": value.device_class,
        "options": value.options,
        "expire_after": value.expires_s,
        "json_attributes_topic": attributes and topic,
        "json_attributes_template": attributes and f"{{{{ {{{attributes}}} | to_json }}}}",
    }
    return {key: setting for key, setting in sensor.items() if setting}


def _lookup(path: str) -> str:
    """Jinja that gives None where a step is missing. Home Assistant would otherwise keep the old value."""
    expression = "value_json"
    for step in path.split("."):
        expression = f"({expression} | default({{}}, true))[{step if step.isdigit() else repr(step)}]"
    return f"{expression} | default(None)"
