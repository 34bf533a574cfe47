"""Everything that the broker should be retaining for this agent."""

from datetime import datetime

import msgspec

from agent.mqtt.home_assistant import Discovery
from agent.mqtt.identity import Identity
from agent.settings import HomeAssistant
from agent.store import devices, people, results
from agent.store.database import Store


class DeviceState(msgspec.Struct, frozen=True):
    address: str
    kind: str
    name: str
    battery: int | None
    last_seen: datetime | None


def retained_messages(store: Store, identity: Identity, home_assistant: HomeAssistant) -> dict[str, str]:
    discovery = Discovery(identity, home_assistant.prefix)
    configs, states = [discovery.agent()], {}
    slugs: dict[int | None, str] = {}
    for person in people.everyone(store):
        slugs[person.id] = person.slug
        configs.append(discovery.person(person))
        for result in results.of(store, person).values():
            states[identity.topic(f"{person.slug}/{result.name}")] = result.payload
    for device in devices.paired(store):
        owner = slugs.get(device.person_id, people.UNASSIGNED)
        topic = identity.topic(f"{owner}/device/{people.slugify(device.address)}")
        seen = datetime.fromtimestamp(int(device.last_seen)).astimezone() if device.last_seen else None
        state = DeviceState(device.address, device.kind, device.name, device.battery, seen)
        states[topic] = msgspec.json.encode(state).decode()
        configs.append(discovery.device(device, topic))
    return (dict(configs) if home_assistant.discovery else {}) | states
