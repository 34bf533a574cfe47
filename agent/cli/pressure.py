"""`cardiod forecast`, `advice`, `explain` and `evaluate forecast`."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

import click

from agent.cli.common import (
    at_option,
    commands,
    evaluate,
    json_option,
    person_option,
    show,
    snapshot_of,
    warn,
)
from agent.cli.progress import progress_line

if TYPE_CHECKING:
    from agent.analysis.advice import Advice
    from agent.analysis.explanation import Explanation
    from agent.analysis.forecast import Forecast
    from agent.analysis.forecast_scores import Evaluation

MODELS = ("default", "running_mean", "rfsv", "forest", "forest_arima", "arima", "svm", "gradient_boosting")
RANKS_SHOWN = 10


@commands.command()
@click.option(
    "--model", type=click.Choice(["default", "rfsv"]), help="The setting pressure.model by default."
)
@at_option
@person_option
@json_option
def forecast(model: str | None, at: datetime | None, person: str | None, as_json: bool) -> None:
    """Forecast blood pressure for the next two days.

    It forecasts a sitting: the mean of readings taken at most 15 minutes apart.
    """
    from agent.analysis.forecast import forecast

    with snapshot_of(person, at) as snapshot:
        show(forecast(snapshot, model), as_json, forecast_lines)


def forecast_lines(result: Forecast) -> Iterator[str]:
    for each in result.forecasts:
        high, low = each.systolic, each.diastolic
        yield (
            f"{each.time:%a %H:%M}  {high.value:.0f}/{low.value:.0f} mmHg  "
            f"(8 in 10 sittings: {high.low:.0f}–{high.high:.0f} over {low.low:.0f}–{low.high:.0f})"
        )


@commands.command()
@at_option
@person_option
@json_option
def advice(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Say which of a person's habits goes with lower pressure."""
    from agent.analysis.advice import advice

    with snapshot_of(person, at) as snapshot:
        show(advice(snapshot), as_json, advice_lines)


def advice_lines(result: Advice) -> Iterator[str]:
    yield result.summary
    for each in result.personal:
        yield f"- {each.text}"
        if each.follow_up_text:
            yield f"  {each.follow_up_text}"
    yield from (f"- {each.text} ({each.source})" for each in result.general)


@commands.command()
@at_option
@person_option
@json_option
def explain(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Explore what the rfsv model leans on. It ranks by Shapley value; `advice` is what to act on."""
    from agent.analysis.explanation import explain

    with snapshot_of(person, at) as snapshot:
        show(explain(snapshot), as_json, _explanation_lines)


def _explanation_lines(result: Explanation) -> Iterator[str]:
    if result.needs:
        return
    yield result.caution
    for name, ranking in (("Systolic", result.systolic), ("Diastolic", result.diastolic)):
        yield ""
        yield f"{name:24}mean Shapley value  a greater value goes with"
        for each in ranking[:RANKS_SHOWN]:
            direction = f"{each.direction} pressure" if each.direction else "no change"
            yield f"{each.feature:24}{each.mean_shapley_mmhg:13.2f} mmHg  {direction}"
    yield ""
    yield f"Top actionable factors: {', '.join(each.factor for each in result.top_factors) or 'none'}."
    if result.withheld:
        yield result.withheld


@evaluate.command("forecast")
@click.option("--model", "models", type=click.Choice(MODELS), multiple=True, help="All by default.")
@click.option(
    "--horizon", type=click.IntRange(0, 48), default=0, metavar="HOURS", help="How far ahead; 0 by default."
)
@person_option
@json_option
def evaluate_forecast(models: tuple[str, ...], horizon: int, person: str | None, as_json: bool) -> None:
    """Score the pressure models. They forecast each sitting from the 31st on from earlier data."""
    from agent.analysis.forecast_scores import evaluate

    if not (models or as_json):
        warn("Fitting all models, which can take minutes. `--model default --model running_mean` is quick.")
    with snapshot_of(person) as snapshot, progress_line() as say:
        result = evaluate(
            snapshot, models or MODELS, horizon, lambda fit, most: say(f"Fit {fit} of at most {most}")
        )
    show(result, as_json, _evaluation_lines)


def _evaluation_lines(result: Evaluation) -> Iterator[str]:
    if result.needs:
        return
    first = next(iter(result.models))
    yield f"{result.scored} sittings, each forecast {result.horizon_hours} hours ahead."
    for pressure in ("systolic", "diastolic"):
        tests = {each.models: each.p for each in result.comparisons if each.pressure == pressure}
        yield ""
        yield f"{pressure.title():18}     MAE    RMSE  MAPE %      R² covered  p against {first}"
        for name, scores in result.models.items():
            figures = "".join(
                "       –" if each is None else f"{each:8.2f}" for each in scores[pressure].values()
            )
            p = tests.get((first, name))
            yield f"{name:18}{figures}{'' if p is None else f'  {p:.2g}'}"
