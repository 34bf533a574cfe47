"""Everything that the broker should be retaining for this agent."""

from agent.mqtt.identity import Identity
from agent.store import people, results
from agent.store.database import Store


def retained_messages(store: Store, identity: Identity) -> dict[str, str]:
    return {
        identity.topic(f"{person.slug}/{result.name}"): result.payload
        for person in people.everyone(store)
        for result in results.of(store, person).values()
    }
