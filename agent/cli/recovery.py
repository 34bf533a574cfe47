"""`cardiod recovery`, `evaluate recovery`, `max-hr` and `hrv`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent.cli.common import at_option, commands, evaluate, json_option, person_option, show, snapshot_of

if TYPE_CHECKING:
    from agent.analysis.hrv import Hrv
    from agent.analysis.max_hr import MaxHr
    from agent.analysis.recovery import Recovery
    from agent.analysis.recovery_scores import RecoveryScores

MODELS = ("default", "temperature")


@commands.command()
@at_option
@person_option
@json_option
def recovery(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Show recovery after effort, and today's readiness."""
    from agent.analysis.recovery import recovery

    with snapshot_of(person, at) as snapshot:
        show(recovery(snapshot), as_json, recovery_lines)


def recovery_lines(result: Recovery) -> Iterator[str]:
    if latest := result.latest:
        falls = (latest.hrr_60, "one minute"), (latest.hrr_120, "two minutes")
        fell = " and ".join(f"{fall:.0f} in {span}" for fall, span in falls if fall is not None)
        yield f"{latest.time:%Y-%m-%d %H:%M}: from {latest.hr_stop:.0f} bpm, heart rate fell by {fell}."
    if trend := result.trend:
        yield (
            f"The first minute's fall is {trend.direction}: {trend.recent:.0f} bpm over four weeks, "
            f"{trend.earlier:.0f} before."
        )
    if half := result.half_life_s:
        yield (
            f"After 20 minutes of exercise at 15 °C, heart rate falls half way to where it settles "
            f"in {half.value:.0f} s (likely {half.low:.0f} to {half.high:.0f})."
        )
    ready = result.readiness
    yield f"Readiness: {ready.text}" + (f" Needed: {ready.needs}" if ready.state == "not_enough_data" else "")
    yield from (f"- {reason}" for reason in ready.reasons)


@evaluate.command("recovery")
@click.option("--model", "names", type=click.Choice(MODELS), multiple=True, help="All, if none is named.")
@person_option
@json_option
def evaluate_recovery(names: tuple[str, ...], person: str | None, as_json: bool) -> None:
    """Score the recovery curves. They predict the later half of a person's workouts."""
    from agent.analysis.recovery_scores import recovery_scores

    with snapshot_of(person) as snapshot:
        show(recovery_scores(snapshot, names or MODELS), as_json, score_lines)


def score_lines(result: RecoveryScores) -> Iterator[str]:
    for name, score in result.models.items():
        yield f"{name}: RMSE {score.rmse:.1f} bpm; {score.coverage:.0%} of {score.pauses} in the 95% interval"
        for band in score.by_rest:
            rests = (
                f"{band.above_s:.0f}–{band.up_to_s:.0f} s" if band.up_to_s else f"over {band.above_s:.0f} s"
            )
            yield f"  {rests:>10}: {band.rmse:4.1f} bpm, {band.coverage:4.0%} of {band.pauses}"


@commands.command("max-hr")
@at_option
@person_option
@json_option
def max_hr(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Estimate maximum heart rate and training zones. It goes by age and observed peaks."""
    from agent.analysis.max_hr import max_hr

    with snapshot_of(person, at) as snapshot:
        show(max_hr(snapshot), as_json, max_hr_lines)


def max_hr_lines(result: MaxHr) -> Iterator[str]:
    estimate, prior = result.max_hr, result.prior
    yield f"Maximum heart rate: {estimate.value:.0f} bpm (80%: {estimate.low:.0f}–{estimate.high:.0f})."
    yield f"By age alone: {prior.mean:.0f} ± {prior.sd:.0f} ({prior.formula})."
    yield "Zones: " + ", ".join(f"{zone.zone}: {zone.low}–{zone.high}" for zone in result.zones) + "."
    if peak := result.peak:
        yield f"Highest sustained rate: {peak.bpm:.0f} bpm, on {peak.time:%Y-%m-%d}."
        yield (
            f"That is above {peak.percentiles['without_disease']:.0f}% of a study's group without heart "
            f"disease, and {peak.percentiles['with_disease']:.0f}% of its group with it. {result.note}"
        )
    else:
        yield "No hard effort has been recorded yet."


@commands.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def hrv(file: Path, as_json: bool) -> None:
    """Measure a recording's heart-rate variability. FILE is RR text, .hrm or FIT, and is not stored."""
    from agent.analysis.hrv import hrv_of_file

    show(hrv_of_file(file), as_json, hrv_lines)


def hrv_lines(result: Hrv) -> Iterator[str]:
    figures = (
        ("Heart rate", result.heart_rate, "{:.0f} bpm"),
        ("RMSSD", result.rmssd_ms, "{:.1f} ms"),
        ("SDNN", result.sdnn_ms, "{:.1f} ms"),
        ("pNN50", result.pnn50_percent, "{:.1f}%"),
        ("LF/HF", result.lf_hf, "{:.2f}"),
        ("DFA α1", result.dfa_alpha1, "{:.2f}"),
    )
    if result.status == "ok":
        for name, value, form in figures:
            yield f"{name:<11}{'too few beats in a row' if value is None else form.format(value)}"
        doubt = "the beats are irregular" if result.irregular else "that is over 5%"
        yield (
            f"{result.flagged_fraction:.1%} of {result.intervals} intervals were flagged and left out. "
            + ("Reliable." if result.reliable else f"Not reliable: {doubt}.")
        )
