"""Single heartbeats in an activity: RR intervals, and what a strap stored while swimming."""

import numpy as np

from drivers.fit.decoder import FitFile, fill_forward, unwrap
from drivers.fit.timeline import Timeline, heart_rates
from drivers.readings import Floats, Series

GAP_S = 3.0  # beats that fall this far behind the file's clock follow a drop-out


def rr_intervals(file: FitFile, timeline: Timeline) -> Series:
    """`hrv` messages have no time: add the intervals up, and go back to the clock after each gap."""
    messages = file["hrv"]
    elements = messages.array("time")
    valid = (elements > 0) & (elements < 0xFFFF)
    rr_ms = elements[valid].astype(np.float64)
    anchor = messages.time.repeat(valid.sum(axis=1))
    dated = np.isfinite(anchor).nonzero()[0]
    if not len(dated):
        timeline.undated |= len(rr_ms) > 0
        return timeline.series(anchor[:0], rr_ms[:0])

    elapsed = rr_ms.cumsum() / 1000
    lag = np.maximum.accumulate(np.nan_to_num(anchor - elapsed))
    shift, at = np.full(len(lag), lag[dated[0]]), dated[0]
    while (at := lag.searchsorted(lag[at] + GAP_S, side="right")) < len(lag):
        shift[at] = lag[at]
    time = elapsed + np.maximum.accumulate(shift)
    return Series(time, rr_ms, timeline.offsets(time))


def strap_beats(file: FitFile) -> tuple[Floats, Floats]:
    """Time and rate of each beat in `hr` messages: an anchor, then packed 12-bit event times."""
    messages = file["hr"]
    bpm, whole, packed = (
        messages.array(name) for name in ("filtered_bpm", "event_timestamp", "event_timestamp_12")
    )
    pairs = packed[:, : packed.shape[1] // 3 * 3].reshape(len(messages), -1, 3)
    low, middle, high = pairs[..., 0], pairs[..., 1], pairs[..., 2]
    twelve = np.stack([low | (middle & 15) << 8, middle >> 4 | high << 4], axis=2).reshape(len(messages), -1)

    def by_beat(values: np.ndarray) -> Floats:
        columns = np.full(bpm.shape, np.nan)
        values = values[:, : bpm.shape[1]]
        columns[:, : values.shape[1]] = np.where((values < 0) | (values == 0xFFFFFFFF), np.nan, values)
        return columns[bpm >= 0]

    event_s = unwrap(by_beat(whole), by_beat(twelve), 1 << 12) / 1024
    fraction = np.nan_to_num(messages["fractional_timestamp"]) / 32768
    anchored = np.isfinite(messages["timestamp"])
    start = np.where(anchored, messages.time + fraction - messages["event_timestamp"] / 1024, np.nan)
    time = fill_forward(start).repeat((bpm >= 0).sum(axis=1)) + event_s
    return time, np.where(np.isfinite(event_s), heart_rates(bpm[bpm >= 0].astype(np.float64)), np.nan)
