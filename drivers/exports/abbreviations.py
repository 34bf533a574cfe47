"""Zones written as `EST` or `CEST`. The zone database has no way from such a name to an offset."""

from datetime import datetime, timedelta, timezone, tzinfo

from drivers.readings import Unreadable

NAMES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "AST EDT",
    -3: "ADT BRT",
    0: "WET",
    1: "CET MEZ BST WEST",
    2: "CEST MESZ EET SAST",
    3: "EEST MSK",
    5.5: "IST",
    7: "WIB ICT",
    8: "HKT SGT AWST WITA",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
ZONES = {
    name: timezone(timedelta(hours=hours), name)
    for hours, names in NAMES_BY_HOURS.items()
    for name in names.split()
}
AMBIGUOUS = {"AST", "CST", "IST"}


def settled(moment: datetime, home: tzinfo) -> datetime:
    """A name that the person's own zone has means that zone, even in the wrong season."""
    if not isinstance(moment.tzinfo, timezone) or (name := moment.tzname()) not in ZONES:
        return moment
    first, second = (moment.replace(tzinfo=home, fold=fold) for fold in (0, 1))
    if name in (datetime(moment.year, month, 15, tzinfo=home).tzname() for month in (1, 7)):
        return second if second.tzname() == name != first.tzname() else first
    if name in AMBIGUOUS:
        raise Unreadable(f"{name} is the name of several zones; write its offset instead, as in {moment:%z}")
    return moment
