"""Small files as devices and apps write them."""

import io
import json
import zipfile
from datetime import datetime

from simulators.fit_writer import FitWriter

MORNING = datetime.fromisoformat("2025-03-04T08:00+01:00").timestamp()
RECORD, MONITORING = 20, 55
APPLE_WATCH = 'sourceName="Jo" device="&lt;&lt;HKDevice: 0x1&gt;, model:Watch&gt;"'
APPLE_PHONE, APPLE_CUFF = 'sourceName="Jo’s iPhone"', 'sourceName="OMRON connect"'


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def activity(rates, start=MORNING):
    fit = FitWriter(4, start)
    for second, bpm in enumerate(rates):
        fit.write_at(start + second, RECORD, (3, "B", bpm))
    return fit.finish()


def monitoring(totals, start=MORNING):
    """A walking total at the end of each minute."""
    fit = FitWriter(32, start)
    for minute, total in enumerate(totals, 1):
        fit.write_at(start + 60 * minute, MONITORING, (3, "I", total), (5, "B", 6))
    return fit.finish()


def apple_record(kind, source, start, end, value):
    """Times are `HH:MM` on 4 March 2025 in Berlin."""
    times = f'startDate="2025-03-04 {start}:00 +0100" endDate="2025-03-04 {end}:00 +0100"'
    return f'<Record type="HKQuantityTypeIdentifier{kind}" {source} {times} value="{value}"/>'


def apple_export(*records):
    return "\n".join(['<?xml version="1.0"?>', '<HealthData locale="de_DE">', *records, "</HealthData>"])


def bring(cli, folder, files, *options, status=0):
    """Write these files, import their folder, and give the summary."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return json.loads(cli("import", folder, "--json", *options, status=status).stdout)


def exported(cli, kind, *options):
    return [tuple(row.values())[: 4 if kind == "blood-pressure" else 2] for row in cli.export(kind, *options)]
