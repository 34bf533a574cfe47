import json
from datetime import datetime, timedelta

from agent.intake import cuff
from agent.store import devices, outbox
from drivers.readings import Pressure


def take(store):
    messages = outbox.oldest(store, 100)
    outbox.remove(store, [each.id for each in messages])
    return [(each.topic, json.loads(each.payload)) for each in messages]


def test_cuff_readings_go_out_again_as_they_first_did(cli, store, person):
    device = devices.Device("A4:C1:38:00:11:22", "cuff", "cuff", person.id)
    devices.save(store, device)
    devices.give_slot(store, device.address, 1, person.id)
    now = datetime.now().replace(microsecond=0)
    for days, slot in ((9, 1), (3, 1), (2, 1), (1, 1), (1, 2)):
        cuff.receive(
            store, device, Pressure(time=now - timedelta(days), systolic=120, diastolic=80, slot=slot)
        )
    store.change("UPDATE pressure_records SET received_at = time")
    cli("bp", "add", 125, 80)
    old, deleted, *recent = take(store)
    cli("bp", "delete", deleted[1]["id"])

    def named(messages):
        return [(topic, reading["id"], reading["time"]) for topic, reading in messages]

    since = (now - timedelta(5)).isoformat()
    assert cli.json("replay", "--since", since) == {"queued": 3}
    assert named(take(store)) == named(recent)
    assert recent[-1][0] == "unassigned/reading"

    store.change("UPDATE pressure_records SET received_at = ?", now.timestamp())  # a cuff that was long away
    cli("replay", "--since", since, "--person", "me")
    assert named(take(store)) == named([old, *recent[:2]])
