"""Simulated people as the plain tables that `import` reads."""

from datetime import UTC, datetime

import numpy as np

from models.pressure.sittings import DAY


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


def write(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{','.join(map(str, row))}\n" for row in [[header], *rows]))
    return path


def write_pressures(path, times, pressures):
    rows = [(iso(time), *each) for time, each in zip(times, np.rint(pressures).astype(int), strict=True)]
    return write(path, "time,systolic,diastolic", rows)


def write_subject(folder, subject, shift=0):
    """Daily totals and whole nights, all `shift` seconds later."""
    days, nights = subject.lifestyle.days, subject.lifestyle.nights
    write_pressures(folder / "pressure.csv", subject.sittings.time + shift, subject.sittings.pressures)
    dates = [iso(end - DAY + shift)[:10] for end in days["end"]]
    write(folder / "steps.csv", "date,steps", zip(dates, days["steps"].astype(int), strict=True))
    spans = zip(nights["start"] + shift, nights["end"] + shift, strict=True)
    write(folder / "sleep.csv", "start,end,stage", [(iso(start), iso(end), "light") for start, end in spans])
    return folder


def write_dated_nights(folder, subject):
    """Readings, and nights with only a date and a total."""
    nights = subject.lifestyle.nights
    totals = zip(nights["end"], nights["sleep_duration"], strict=True)
    rows = [(iso(end)[:10], round(minutes)) for end, minutes in totals]
    log = write_pressures(folder / "log.csv", subject.sittings.time, subject.sittings.pressures)
    return log, write(folder / "sleep.csv", "date,asleep_minutes", rows)


def write_virtual(folder, person):
    """Minutes, sleep stages and readings of a `VirtualPerson`."""
    readings = [(each.time.isoformat(), each.systolic, each.diastolic) for each in person.measurements]
    write(folder / "pressure.csv", "time,systolic,diastolic", readings)
    names = ("steps", "heart_rate", "speed_mps", "floors")
    columns = map(iso, person.minutes["time"].tolist()), *(person.minutes[name].tolist() for name in names)
    write(folder / "minutes.csv", f"time,{','.join(names)}", zip(*columns, strict=True))
    stages = [stage for night in range(person.days) for stage in person.sleep_stages(night)]
    write(
        folder / "sleep.csv",
        "start,end,stage",
        [(iso(start), iso(end), stage) for start, end, stage in stages],
    )
    return folder
