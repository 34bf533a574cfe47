"""`cardiod study groups`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent.cli.common import PlotFile, json_option, show, study, warn
from agent.errors import Failure

if TYPE_CHECKING:
    from agent.study.group_study import Comparison, PriorChoice, Summary

SURPRISING = 0.01
GroupPrior = tuple[str, tuple[float, float]]


class PriorOf(click.ParamType[GroupPrior]):
    name = "prior"

    def __init__(self, example: str, least_first: float) -> None:
        self.example, self.least_first = example, least_first

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> GroupPrior:
        label, _, numbers = value.rpartition("=")
        try:
            first, second = map(float, numbers.split(","))
        except ValueError:
            first = second = 0
        if not (label and self.least_first < first < 1e100 and 1e-100 < second < 1e100):
            self.fail(f"{value!r} is not like {self.example}.", param, ctx)
        return label, (first, second)


@study.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.option("--value", required=True, metavar="COL", help="The column of numbers.")
@click.option("--group", required=True, metavar="COL", help="The column of labels.")
@click.option(
    "--only", multiple=True, metavar="LABEL", help="Given twice: the two groups, where there are more."
)
@click.option(
    "--priors",
    type=click.Choice(["paper", "weak"]),
    help="The paper's, by default for maximum heart rate by disease; else weak ones on the data's scale.",
)
@click.option(
    "--mean-prior", type=PriorOf("0=167,12", -1e100), multiple=True, metavar="LABEL=MEAN,SD", help="Normal."
)
@click.option(
    "--sigma-prior", type=PriorOf("0=20,1", 0), multiple=True, metavar="LABEL=SHAPE,RATE", help="Gamma."
)
@click.option("--plots", type=PlotFile(), help="Draw the figures to this .png, .svg or .pdf.")
@json_option
def groups(
    table: Path,
    value: str,
    group: str,
    only: tuple[str, ...],
    priors: PriorChoice | None,
    mean_prior: tuple[GroupPrior, ...],
    sigma_prior: tuple[GroupPrior, ...],
    plots: Path | None,
    as_json: bool,
) -> None:
    """Compare two groups of a table, the Bayesian way."""
    from agent.named_files import read_file
    from agent.study import group_study
    from drivers.exports.samples import read_samples

    found = read_file(table, lambda data: read_samples(data, value, group))
    if found.skipped:
        warn(f"Skipped {found.skipped} row(s) without a value or a label.")
    samples = {label: values for label, values in found.by_label.items() if label in only or not only}
    if len(samples) > 2 or set(only) - set(samples):
        labels = ", ".join(map(repr, list(found.by_label)[:10]))
        raise Failure(f"Name two groups with --only LABEL --only LABEL. The column {group!r} has {labels}.")
    if needs := group_study.lacking(samples):
        show(group_study.Comparison(status="not_enough_data", needs=needs), as_json, comparison_lines)
        return

    choice = priors or group_study.usual_priors(value, samples)
    fitted = group_study.fit(samples, choice, dict(mean_prior), dict(sigma_prior))
    if plots:
        from agent.study.group_plots import plot

        plot(fitted, value, plots)
    show(group_study.compare(fitted, choice), as_json, comparison_lines)


def comparison_lines(result: Comparison) -> Iterator[str]:
    if not result.mean_difference:
        return
    for label, group in result.groups.items():
        prior = group.prior
        yield f"{label} ({group.n} values): mean {_interval(group.mean)}, SD {_interval(group.sigma)}"
        yield (
            f"  Priors: mean Normal({prior.mean:.4g}, {prior.mean_sd:.4g}), "
            f"SD Gamma({prior.sigma_shape:.4g}, {prior.sigma_rate:.4g})"
        )
        for kind, check in (("Prior", group.prior_check), ("Posterior", group.posterior_check)):
            shares = ", ".join(f"{name} {share:.0%}" for name, share in check.items())
            fits = all(SURPRISING < share < 1 - SURPRISING for share in check.values())
            yield f"  {kind} check, simulated below observed: {shares}" + ("" if fits else " (a poor fit)")
    first, second = result.groups
    yield f"The means differ by {_interval(result.mean_difference)}. Intervals are 95%."
    yield f"P(the mean of {first} is above that of {second}) = {result.p_mean_greater:.3f}"
    yield f"P(an individual of {first} is above one of {second}) = {result.p_individual_greater:.3f}"


def _interval(summary: Summary) -> str:
    return f"{summary.mean:.5g} ({summary.low:.4g} to {summary.high:.4g})"
