"""A person's maximum heart rate, which sets the zones of the other models."""

from agent.analysis.snapshot import Snapshot

USUAL_AGE = 45


def zone_maximum(snapshot: Snapshot) -> float:
    return 220 - (snapshot.age or USUAL_AGE)
