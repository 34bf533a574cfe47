"""`cardiod forecast` and `advice`."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from agent.cli.common import at_option, commands, json_option, person_option, show, snapshot_of

if TYPE_CHECKING:
    from agent.analysis.advice import Advice
    from agent.analysis.forecast import Forecast


@commands.command()
@at_option
@person_option
@json_option
def forecast(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Forecast blood pressure for the next two days."""
    from agent.analysis.forecast import forecast

    with snapshot_of(person, at) as snapshot:
        show(forecast(snapshot), as_json, forecast_lines)


def forecast_lines(result: "Forecast") -> Iterator[str]:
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


def advice_lines(result: "Advice") -> Iterator[str]:
    yield result.summary
    yield from (f"- {each.text}" for each in result.personal)
    yield from (f"- {each.text} ({each.source})" for each in result.general)
