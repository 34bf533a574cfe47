"""A FIT file as recordings. The messages decide, since makers disagree on file types."""

from datetime import tzinfo

from drivers.fit.activity import read_activity
from drivers.fit.decoder import FitFile
from drivers.fit.pressure import read_pressures
from drivers.fit.timeline import Timeline
from drivers.fit.wellness import read_wellness
from drivers.readings import Recording, Unreadable

COURSE = 6  # a route to follow: its records are someone's plan, not a measurement


def read_fit(data: bytes, zone: tzinfo) -> list[Recording]:
    return recordings_in(FitFile(data), zone)


def recordings_in(file: FitFile, zone: tzinfo) -> list[Recording]:
    if file.damage and not len(file.position):
        raise Unreadable(f"a FIT file with no whole message: {file.damage}")
    timeline = Timeline(file, zone)
    recordings = [read_wellness(file, timeline)]
    if ("record" in file or "hrv" in file or "hr" in file) and COURSE not in file["file_id"]["type"]:
        recordings.append(read_activity(file, timeline))
    if "blood_pressure" in file:
        recordings.append(read_pressures(file, timeline))

    warnings = recordings[0].warnings
    if file.damage:
        warnings.append(f"damaged ({file.damage}); took every whole message")
    if timeline.undated:
        warnings.append("left out values for which the device did not know the date")
    return recordings
