"""200 agents publish through their real outboxes while the node that the collector is on is killed."""

import asyncio
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from agent.store import outbox
from tests.support.fleet import Fleet

AGENTS, READINGS = 200, 20


async def until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.5)


async def measure(agent, numbers, chance):
    for number in numbers:
        await asyncio.sleep(chance.uniform(0, 2))
        await agent.measure(number)


async def run(fleet, agents, chance):
    publishers = [asyncio.create_task(agent.publisher.run()) for agent in agents]
    await asyncio.gather(*(agent.measure(0) for agent in agents))
    await until(lambda: len(fleet.collected()) == AGENTS, 180)

    measuring = asyncio.gather(*(measure(agent, range(1, READINGS), chance) for agent in agents))
    await until(lambda: len(fleet.collected()) >= AGENTS * READINGS / 3, 180)
    victim = int(sys.argv[1]) if sys.argv[1:] else fleet.collectors_node()
    fleet.nodes[victim].kill()
    killed = time.monotonic()
    print(f"killed node {victim} with {len(fleet.collected())} readings collected", flush=True)
    await measuring
    taken = set().union(*(agent.taken() for agent in agents))
    await until(lambda: taken <= fleet.collected(), 180)
    missing = taken - fleet.collected()
    print(f"{len(taken)} taken, {len(missing)} missing {time.monotonic() - killed:.0f} s after the kill")
    print(f"{sum(outbox.waiting(agent.store) for agent in agents)} still in outboxes", flush=True)

    async def overstep(agent, neighbour):
        reaching = asyncio.create_task(fleet.overstep(agent.name, neighbour.name, (victim + 1) % 3))
        await measure(neighbour, [READINGS], chance)
        return await reaching

    heard, pairs = [], list(zip(agents, agents[1:] + agents[:1], strict=True))
    for start in range(0, AGENTS, 50):
        for messages in await asyncio.gather(*(overstep(*pair) for pair in pairs[start : start + 50])):
            heard += messages
    fleet.collector.kill()
    await asyncio.to_thread(fleet.start_collector)  # a new subscription would bring what was retained
    await asyncio.sleep(3)
    forged = [each for each in fleet.collected() if each[1] == "forged"]
    print(f"each agent tried a neighbour's topics: {len(heard)} messages read, {len(forged)} written")
    for task in publishers:
        task.cancel()
    await asyncio.gather(*publishers, return_exceptions=True)
    return bool(missing or heard or forged)


def main():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    names = [f"agent-{number:03}" for number in range(AGENTS)]
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder), names) as fleet:
        fleet.start()
        agents = [fleet.enter_context(fleet.agent(name, number % 3)) for number, name in enumerate(names)]
        sys.exit(asyncio.run(run(fleet, agents, random.Random(1))))


if __name__ == "__main__":
    main()
