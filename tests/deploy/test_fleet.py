import asyncio
import json
import subprocess
import sys

from deploy.fleet import collector
from tests.support.fleet import FLEET, Fleet
from tests.support.processes import wait_until


def test_readings_wait_for_the_collector_and_agents_keep_to_their_topics(tmp_path):
    async def publish(fleet, agent):
        async with asyncio.TaskGroup() as tasks:
            publisher = tasks.create_task(agent.publisher.run())
            await agent.measure(0)
            await asyncio.to_thread(wait_until, fleet.collected)
            fleet.collector.kill()
            reaching = tasks.create_task(fleet.overstep("bo", "al"))
            await agent.measure(1)
            assert await reaching == []
            await agent.measure(2)
            await asyncio.to_thread(fleet.start_collector)
            taken = agent.taken()
            await asyncio.to_thread(wait_until, lambda: taken <= fleet.collected(), 120)
            publisher.cancel()

    with Fleet(tmp_path, ["al", "bo"]) as fleet, fleet.agent("al", 1) as agent:
        fleet.start()
        asyncio.run(publish(fleet, agent))
        assert fleet.collected() == agent.taken()
        assert len(agent.taken()) == 3


def test_a_reading_is_kept_once_under_its_owner_and_rubbish_is_dropped(tmp_path):
    database = collector.open_database(tmp_path / "readings.db")
    reading = {"id": "a1", "time": None, "systolic": 120, "diastolic": 80, "pulse": None}
    for person in ("unassigned", "anna", "anna", "unassigned"):
        collector.keep(database, f"cardiod/n/{person}/reading", json.dumps(reading).encode())
    odd = [json.dumps(reading | {"id": "b", "systolic": value}).encode() for value in ("x", [], None, 10**30)]
    for rubbish in (b"", b"\xff", b"[]", b"{}", b"[" * 100_000, *odd):
        collector.keep(database, "cardiod/n/anna/reading", rubbish)
    assert database.execute("SELECT node, person, systolic FROM readings").fetchall() == [("n", "anna", 120)]


def test_credentials_stay_until_they_are_revoked(tmp_path):
    def run(*arguments):
        command = [sys.executable, FLEET / "credentials.py", tmp_path / "fleet", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    first = run("al").stdout
    assert run("bo", "al").stdout.endswith(first)
    assert run("--revoke", "al").returncode == 0
    accounts = (tmp_path / "fleet/accounts.conf").read_text()
    assert ("cardiod.al.>" in accounts, "cardiod.bo.>" in accounts) == (False, True)
    assert [run(name).returncode for name in ("a.b", "*", "collector")] == [2, 2, 2]
