"""`cardiod cpet`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent.cli.common import PlotFile, commands, json_option, opened, person_option, show, snapshot_of
from agent.errors import Failure

if TYPE_CHECKING:
    from agent.analysis.exercise_test import Ergometer, ExerciseTestResult
    from drivers.cpet.exercise_test import ExerciseTest, Subject


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--plot", type=PlotFile(), help="Nine panels, as PNG, SVG or PDF.")
@click.option("--sex", type=click.Choice(["female", "male"]))
@click.option("--age", type=click.IntRange(3, 110), help="In years, on the day of the test.")
@click.option("--height", "height_cm", type=click.FloatRange(80, 250), help="In cm.")
@click.option("--weight", "weight_kg", type=click.FloatRange(10, 400), help="In kg.")
@click.option("--ergometer", type=click.Choice(["treadmill", "cycle"]), help="If the file does not show it.")
@person_option
@json_option
def cpet(
    file: Path | None,
    plot: Path | None,
    ergometer: Ergometer | None,
    person: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Interpret a laboratory's exercise test. FILE is not stored. Without it, the latest imported one."""
    from dataclasses import replace

    from agent.analysis.exercise_test import exercise_test, interpret, latest_test, subject_of

    if file:
        test, subject = _from_file(file, person)
    else:
        with snapshot_of(person) as snapshot:
            if not (latest := latest_test(snapshot)):
                show(exercise_test(snapshot), as_json, lambda _: [])
                return
            test = latest.test
            subject = subject_of(test, snapshot.person, snapshot.local(latest.time).date())
    if plot:
        from agent.analysis.nine_panels import nine_panels

        plot.write_bytes(nine_panels(test, plot.suffix.lower()[1:]))
    subject = replace(subject, **{key: value for key, value in given.items() if value})
    show(interpret(test, subject, ergometer), as_json, exercise_test_lines)


def _from_file(file: Path, name: str | None) -> tuple[ExerciseTest, Subject]:
    from datetime import datetime

    from tzlocal import get_localzone

    from agent.analysis.exercise_test import subject_of
    from agent.named_files import read_file
    from agent.store import people
    from drivers.cpet.reader import read_exercise_test

    with opened() as (store, _):
        person = people.choose(store, name) if name or len(people.everyone(store)) == 1 else None
    zone = person.zone if person else get_localzone()
    if not (test := read_file(file, lambda data: read_exercise_test(data, zone))):
        raise Failure(
            f"{file} holds no exercise test: no readable table has the columns time, VO2, VCO2 and VE."
        )
    return test, subject_of(test, person, (test.start or datetime.now(zone)).date())


def exercise_test_lines(result: ExerciseTestResult) -> Iterator[str]:
    def clock(seconds: float) -> str:
        return f"{int(seconds // 60)}:{int(seconds % 60):02}"

    def joined(*parts: tuple[float | None, str]) -> str:
        return ", ".join(text.format(value) for value, text in parts if value)

    yield f"Exercise test of {result.time:%Y-%m-%d}" if result.time else "Exercise test, undated"
    phases = ", ".join(f"{each.name} {clock(each.start_s)}–{clock(each.end_s)}" for each in result.phases)
    rows = {
        "Phases": phases + (" (estimated)" if result.phases_estimated else ""),
        "Effort": f"{'maximal' if result.maximal else 'not shown to be maximal'}: {result.effort}",
        "Peak VO2": joined(
            (result.peak_vo2_ml_min, "{:.0f} mL/min"), (result.peak_vo2_ml_kg_min, "{} mL/kg/min")
        ),
    }
    for name, reference in (("FRIEND", result.friend), ("Hansen", result.hansen)):
        if reference:
            rows[f"  against {name}"] = f"{reference.percent:.0f}% of {reference.peak_vo2_ml_min:.0f} mL/min"
    if (result.friend or result.hansen) and (who := result.subject):
        rows["  for"] = f"{who.sex}, {who.age:.0f} years, {who.height_cm:.0f} cm, {who.weight_kg:.0f} kg"
    rows |= {
        "RER at peak": joined((result.rer_at_peak, "{:.2f}")),
        "Peak ventilation": joined((result.peak_ve_l_min, "{:.0f} L/min")),
        "Peak heart rate": joined((result.peak_hr_bpm, "{:.0f} bpm")),
        "Oxygen pulse": joined((result.oxygen_pulse_ml, "{} mL a beat")),
        "VE/VCO2 slope": joined((result.ve_vco2_slope, "{:.1f}")),
    }
    for name, found in (("First", result.first_threshold), ("Second", result.second_threshold)):
        rows[f"{name} threshold"] = "none seen"
        if found:
            loads = (found.speed_kmh, "{} km/h"), (found.power_w, "{:.0f} W")
            values = joined((found.vo2_ml_min, "{:.0f} mL/min"), (found.hr_bpm, "{:.0f} bpm"), *loads)
            rows[f"{name} threshold"] = f"about {values}"
    yield from (f"{name:18}{text or 'not in the file'}" for name, text in rows.items())
    yield from result.notes
    if result.first_threshold or result.second_threshold:
        yield "Thresholds are rough estimates. Where the laboratory's report gives its own, go by those."
