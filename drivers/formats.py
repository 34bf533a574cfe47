"""Recognises a file by its content and hands it to its reader. Readers are imported when they are needed."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NamedTuple

from drivers.archives import HEAD_BYTES, File
from drivers.exports import grid
from drivers.exports.options import ReadOptions as ReadOptions
from drivers.fit.framing import is_fit
from drivers.readings import Rank, Recording, Unknown, Unreadable

Reader = Callable[[File, ReadOptions], Iterator[Recording]]
LARGEST_SPECIAL_FILE = 64 << 20  # an exercise test or a list of RR intervals


class Format(NamedTuple):
    """`name` is asked for only where an app gives different measures the same layout."""

    reader: str
    content: bytes
    name: str = ""


FORMATS = [
    Format("apple.read_apple", rb"\A\s*<(?s:.*?)(DOCTYPE HealthData|<HealthData\b)|\A<HealthData"),
    Format("samsung.read_samsung", rb'\A(.*\n){0,3}?"?com\.samsung\.s?health\.[\w.]+"?[,;\t] *"?\d'),
    Format("samsung.read_samsung", rb"com\.samsung\.health\.blood_pressure\.systolic"),
    Format("samsung.read_heart_rate_bins", rb'\A\s*\[\s*\{[^}]*"heart_rate_max"'),
    Format("garmin.read_web_pressures", rb'\A\s*\{(?s:.*?)"measurementSummaries"\s*:'),
    Format("garmin.read_pressures", rb'\A\s*\[(?s:.*?)"bloodPressure"\s*:\s*\{'),
    Format(
        "garmin.read_summaries", rb'\A\s*\[(?s:.*?)"(sleepStartTimestampGMT|totalSteps|includesWellnessData)"'
    ),
    Format("garmin.read_summaries", rb"\A\s*\[", r"(udsfile_.*|_sleepdata)\.json"),
    Format("fitbit.read_sleep", rb'\A\s*\[(?s:.*?)"minutesAsleep"'),
    Format("fitbit.read_json_heart_rate", rb'\A\s*\[\s*\{\s*"dateTime"[^}]*"bpm"'),
    Format("fitbit.read_json_steps", rb'\A\s*\[\s*\{\s*"dateTime"', r"(^|[/\\])steps-[^/\\]*"),
    Format("fitbit.read_steps", rb"(?i)\A(.*\n){0,9}?(?=.*timestamp)(?=.*\bsteps\b).*data source"),
    Format(
        "fitbit.read_heart_rate", rb"(?i)\A\W*timestamp\W+beats per minute", r"(^|[/\\])heart_rate_\d[^/\\]*"
    ),
    Format("withings.read_sleep", rb"(?i)\A(.*\n){0,9}?.*light \(s\)"),
    Format("withings.read_sleep", rb'(?i)\A([^,;\n]*[,;]){2}([^,;\n]*\(s\)"?[,;]){2}"?rem \(s\)'),
    Format("withings.read_daily_steps", rb"", r"aggregates_steps[^/\\]*"),
    Format("withings.read_raw", rb"", r"raw_(hr_hr|tracker_hr|tracker_steps)\b[^/\\]*"),
    Format("ubpm.read_ubpm", rb'\A\s*\{(?s:.*?)"UBPM"\s*:'),
]
# An account's export has thousands of files about other things, which are no cause for a warning.
REST_OF_AN_EXPORT = re.compile(
    r"""(^|[/\\])(takeout|di_connect|apple_health_export|samsunghealth[^/\\]*|global\ export\ data
    |[^/\\]*_googledata|jsons|garmin)[/\\]
    |[/\\](aggregates_|raw_|com\.samsung\.|export_cda)[^/\\]*$
    |[/\\](account|activities|devices|dependent|height|weight|user|other|signal|pwv|note|readme|manual_spo2
    |body_temperature|stethoscope|environment|participation|comments)\.(csv|txt)$""",
    re.IGNORECASE | re.VERBOSE,
)
NO_TABLE = re.compile(
    r"\.(jpe?g|png|gif|heic|mp[34]|mov|pdf|html?|gpx|tcx|kml|ini|db|md)(\.gz)?$", re.IGNORECASE
)


def read(data: bytes, options: ReadOptions) -> list[Recording]:
    """For one file that is already in memory."""
    if is_fit(data):
        from drivers.fit.reader import read_fit

        return read_fit(data, options.zone)
    file = File("", data[:HEAD_BYTES], io.BytesIO(data) if len(data) > HEAD_BYTES else None)
    reader = reader_for(file)
    return list(reader(file, options)) if reader else []


def reader_for(file: File) -> Reader | None:
    """For anything but FIT. None where a folder or an archive holds something that is plainly not for us."""
    head = file.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    for each in FORMATS:
        if re.search(each.content, head) and re.search(f"{each.name}$", file.name, re.IGNORECASE):
            module, function = each.reader.split(".")
            reader: Reader = getattr(import_module(f"drivers.exports.{module}"), function)
            return reader
    is_markup = bool(re.match(rb'\s*(<[?!a-zA-Z]|\{|\[\s*[\[\]{"\d])', head))
    if not file.chosen and file.name.lower().endswith((".fit", ".zip", ".fit.gz")) and not _is_workbook(file):
        raise Unreadable("is not what its name says" if file.head else "the file is empty")
    if not file.chosen and (NO_TABLE.search(file.name) or (is_markup and _is_rest(file))):
        return None
    one_endless_line = file.stream and not (is_markup or _is_workbook(file) or re.search(rb"[\r\n]", head))
    if one_endless_line or not head.strip():
        if _is_rest(file):
            return None
        raise Unknown("is no file that cardiod knows" if file.head else "the file is empty")
    return partial(_read_other, may_be_table=not is_markup or bool(re.match(rb"\s*\[\s*[{\]]", head)))


def _is_rest(file: File) -> bool:
    return not file.chosen and bool(REST_OF_AN_EXPORT.search(file.name))


def _is_workbook(file: File) -> bool:
    return file.head.startswith((grid.ZIP, grid.OLD_EXCEL))


def _read_other(file: File, options: ReadOptions, may_be_table: bool) -> Iterator[Recording]:
    from drivers.cpet.reader import read_exercise_test
    from drivers.exports.rr_text import read_rr_file
    from drivers.exports.sheets import read_tables

    if _is_rest(file):
        with suppress(Unknown):
            yield from read_tables(file, options, wary=True)
        return
    data, refusal = b"", None
    with suppress(Unreadable):  # then it can only be a long table
        data = b"".join(file.blocks(LARGEST_SPECIAL_FILE))
    try:
        if test := read_exercise_test(data, options.zone):
            yield Recording(rank=Rank.DEVICE, exercise_tests=[test])
            return
    except Unreadable as error:  # a diary may have a column of VO2 as well
        refusal = error
    try:
        if not may_be_table:
            raise Unknown("is no file that cardiod knows")
        yield from read_tables(file, options)
    except Unknown as error:
        if refusal or not (beats := data and read_rr_file(data, options.zone, file.name)):
            raise refusal or error from None
        yield beats
