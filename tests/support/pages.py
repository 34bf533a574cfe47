"""What tests of the page put into the store, and read off its HTML."""

from datetime import datetime, timedelta

import lxml.html

from agent.intake import cuff, typed
from agent.store import devices, pressure
from drivers.readings import Pressure

MARKUP = "<img src=x onerror=alert(1)>\"'&{{7*7}}</title>"


def unassigned_reading(store, systolic=151, diastolic=93):
    shared = devices.Device("C0:FF:EE:00:00:09", "cuff", MARKUP, None, shared=True)
    devices.save(store, shared)
    when = datetime.now().replace(microsecond=0) - timedelta(minutes=5)
    cuff.receive(store, shared, Pressure(time=when, systolic=systolic, diastolic=diastolic, pulse=70))
    cuff.end_transfer(store, shared.address, complete=True)
    return next(each.id for each in pressure.readings(store, None) if each.systolic == systolic)


def measure_daily(store, person, days, morning=(140, 90), evening=(120, 70), last=1):
    """Two readings each morning and evening, up to `last` days ago."""
    midnight = datetime.now(person.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    with store.write():
        for ago in range(last, last + days):
            for minutes, values in ((420, morning), (422, morning), (1200, evening), (1202, evening)):
                typed.add(store, person, midnight + timedelta(-ago, minutes=minutes), *values, 60)


def text_of(html, xpath="//body"):
    found = lxml.html.fromstring(html).xpath(f"{xpath}//text()[not(parent::script)]")
    return " ".join(" ".join(found).split())
