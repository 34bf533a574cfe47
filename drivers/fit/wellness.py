"""What a watch records outside workouts: minutes, step counters, sleep, overnight HRV, weight."""

import numpy as np

from drivers.fit.decoder import FitFile
from drivers.fit.timeline import Timeline, heart_rates
from drivers.readings import Minutes, Rank, Recording, SleepStage, Stage

WALKING, RUNNING = 6, 1
SLEEP_EVENT, SLEEP_START = 74, 0
STAGES: dict[float, Stage] = {0: "unmeasurable", 1: "awake", 2: "light", 3: "deep", 4: "rem"}
RAW_SLEEP = 274  # all that older watches write; only Garmin's servers can read it
STILL_WEIGHING = 0xFFFE


def read_wellness(file: FitFile, timeline: Timeline) -> Recording:
    recording = Recording(rank=Rank.WATCH)
    observations = recording.observations
    if "monitoring" in file:
        _read_monitoring(file, timeline, recording)
    if "monitoring_hr_data" in file:
        resting = file["monitoring_hr_data"]
        rates = heart_rates(resting["current_day_resting_heart_rate"])
        observations["resting_hr"] = timeline.series(resting.time, rates)
    if "hrv_value" in file:
        observations["hrv_5min_ms"] = timeline.column(file["hrv_value"], "value", 128)
    if "hrv_status_summary" in file:
        observations["hrv_night_ms"] = timeline.column(file["hrv_status_summary"], "last_night_average", 128)
    if "weight_scale" in file:
        weights = timeline.column(file["weight_scale"], "weight", 100)
        observations["weight_kg"] = weights[weights.value != STILL_WEIGHING / 100]
    if "sleep_level" in file or any(layout.message == RAW_SLEEP for layout in file.layouts):
        recording.sleep = _sleep(file, timeline)
        if not recording.sleep:
            recording.warnings.append("the watch wrote no sleep stages, so this night's sleep is unknown")
    return recording


def _read_monitoring(file: FitFile, timeline: Timeline, recording: Recording) -> None:
    rows = file["monitoring"]
    heart_rate = timeline.series(rows.time, heart_rates(rows["heart_rate"]))
    recording.minutes = Minutes(heart_rate.time, heart_rate.utc_offset, heart_rate=heart_rate.value)

    activity, total = rows["activity_type"], rows["cycles"]
    activity = np.where(activity == activity, activity, rows["current_activity_type_intensity"] % 32)
    walking, running = activity == WALKING, activity == RUNNING
    recording.observations["walking_total"] = timeline.series(rows.time[walking], total[walking])
    recording.observations["running_total"] = timeline.series(rows.time[running], total[running])
    recording.observations["ascent_m"] = timeline.column(rows, "ascent", 1000)

    # The counters run on from file to file, so one watch's files are one source.
    serial = np.nan_to_num(file["file_id"]["serial_number"]).max(initial=0)
    recording.origin = f"watch {serial:.0f}"


def _sleep(file: FitFile, timeline: Timeline) -> list[SleepStage]:
    """Each mark ends its stage. The first stage starts with the night's start event."""
    marks, events = timeline.column(file["sleep_level"], "sleep_level"), file["event"]
    if not (marks.value >= 2).any():
        return []
    nights = events.time[(events["event"] == SLEEP_EVENT) & (events["event_type"] == SLEEP_START)]
    bounds = np.sort(np.append(marks.time, nights))
    before = bounds.searchsorted(marks.time) - 1
    return [
        SleepStage(bounds[previous].item(), end, offset, STAGES.get(level, "unmeasurable"))
        for previous, end, offset, level in zip(
            before.tolist(), marks.time.tolist(), marks.utc_offset.tolist(), marks.value.tolist(), strict=True
        )
        if previous >= 0
    ]
