"""`cardiod import` of an Apple Health export beside healthkit-to-sqlite. The argument is its size in MB."""

import random
import sys
import tempfile
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

from tests.benchmarks.commands import measure

SIZE = int(sys.argv[1] if sys.argv[1:] else 1000) * 10**6
DEVICE = (
    'sourceName="Jo’s {0}" sourceVersion="10.1" device="&lt;&lt;HKDevice: 0x2832a8f00&gt;, name:{0}, '
    'manufacturer:Apple Inc., model:{0}, hardware:{0}6,2, software:10.1&gt;"'
)
WATCH, PHONE, CUFF = DEVICE.format("Watch"), DEVICE.format("iPhone"), 'sourceName="OMRON connect"'
MOTION = '>\n  <MetadataEntry key="HKMetadataKeyHeartRateMotionContext" value="1"/>\n </Record>\n'
# Type, source, unit, records a day, seconds that each covers, range of values.
MIX = [
    ("HeartRate", WATCH, "count/min", 650, 0, 50, 160),
    ("ActiveEnergyBurned", WATCH, "kcal", 750, 60, 1, 9),
    ("BasalEnergyBurned", WATCH, "kcal", 250, 300, 1, 20),
    ("StepCount", WATCH, "count", 100, 400, 5, 300),
    ("StepCount", PHONE, "count", 50, 550, 5, 400),
    ("DistanceWalkingRunning", WATCH, "m", 150, 400, 5, 300),
    ("FlightsClimbed", WATCH, "count", 8, 20, 1, 3),
    ("RestingHeartRate", WATCH, "count/min", 1, 80_000, 50, 65),
]


def times(start, seconds=0):
    end = start + timedelta(seconds=seconds)
    return f'creationDate="{end} +0100" startDate="{start} +0100" endDate="{end} +0100"'


def record(kind, source, unit, when, value, ending="/>\n"):
    tag = f' <Record type="HKQuantityTypeIdentifier{kind}"'
    return f'{tag} {source} unit="{unit}" {when} value="{value}"{ending}'


def records(days):
    """One type after another, as Apple writes them."""
    chance = random.Random(1)
    for kind, source, unit, count, seconds, low, high in MIX:
        ending = MOTION if kind == "HeartRate" else "/>\n"
        for day in days:
            starts = (
                day + timedelta(seconds=n * 86400 // count + chance.randrange(50)) for n in range(count)
            )
            yield "".join(
                record(kind, source, unit, times(start, seconds), chance.randint(low, high), ending)
                for start in starts
            )
    for day in days:
        for n in range(24):
            when, stage = times(day + timedelta(minutes=20 * n), 1200), chance.choice(["Core", "Deep", "REM"])
            yield (
                f' <Record type="HKCategoryTypeIdentifierSleepAnalysis" {WATCH} {when} '
                f'value="HKCategoryValueSleepAnalysisAsleep{stage}"/>\n'
            )
        when = times(day + timedelta(hours=9))
        both = record("BloodPressureSystolic", CUFF, "mmHg", when, chance.randint(110, 150))
        both += record("BloodPressureDiastolic", CUFF, "mmHg", when, chance.randint(65, 95))
        yield both + record("HeartRate", CUFF, "count/min", when, chance.randint(55, 80))
        yield f' <Correlation type="HKCorrelationTypeIdentifierBloodPressure" {CUFF} {when}>\n'
        yield f"{both} </Correlation>\n"


def write_export(path):
    first = datetime(2018, 1, 1)
    days = [first + timedelta(days=n) for n in range(SIZE // sum(map(len, records([first]))) + 1)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("apple_health_export/export.xml", "w", force_zip64=True) as xml:
            xml.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_US">\n')
            xml.writelines(text.encode() for text in records(days))
            xml.write(b"</HealthData>\n")
        return archive.infolist()[0].file_size


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        size = write_export(path := Path(scratch, "export.zip"))
        ours = measure(scratch, "cardiod", "import", path)
        print(f"{size / 1e6:.0f} MB of XML. {ours.output}", end="")
        print(f"cardiod              {ours.cpu_s:6.1f} s  {ours.peak_mib:4.0f} MiB", flush=True)
        peer = measure(scratch, "healthkit-to-sqlite", "--silent", path, Path(scratch, "peer.db"))
    print(f"healthkit-to-sqlite  {peer.cpu_s:6.1f} s  {peer.peak_mib:4.0f} MiB")
    print(f"{peer.cpu_s / ours.cpu_s:.1f} times as fast")
