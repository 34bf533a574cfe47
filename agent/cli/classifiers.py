"""`cardiod study`: classifiers of exercise tests and of other series."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent.cli.common import json_option, show, study, warn
from agent.cli.progress import progress_line
from agent.errors import Failure

if TYPE_CHECKING:
    from agent.study.comparison import Comparison
    from agent.study.rules import Flowchart, Responders
    from models.cpet.scores import Scores, Share

FILE = click.Path(dir_okay=False, path_type=Path)
# Written out here so that `--help` needs no numpy. A test holds them to the models' own tables.
SERIES_MODELS = ["default", "minirocket", "src", "src-al", "src-al-published", "dtw", "forest", "svm"]
SERIES_MODELS += ["interval-forest", "shape-dtw-raw", "shape-dtw-wavelet", "shape-dtw-slope"]
GAS_MODELS = ["pca", "autoencoder", "shared-autoencoder", "cnn"]
SIGNALS = [
    "hr",
    "sv",
    "co",
    "o2-pulse",
    "vo2-kg",
    "vt",
    "ve",
    "rer",
    "ve-vco2",
    "vo2",
    "vco2",
    "vt-in",
    "mets",
]
PHASES = ["rest", "warmup", "exercise", "recovery"]

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For random draws."
)


@contextmanager
def explained() -> Iterator[None]:
    from drivers.readings import Unreadable

    try:
        yield
    except Unreadable as error:
        raise Failure(f"{str(error)[0].upper()}{str(error)[1:]}.") from None


@study.command()
@click.argument("train", type=FILE)
@click.argument("test", type=FILE)
@click.option("--model", type=click.Choice(SERIES_MODELS), default="default", show_default=True)
@seed_option
@json_option
def series(train: Path, test: Path, model: str, seed: int, as_json: bool) -> None:
    """Train on one file of series and classify another. A row is a label, then the values."""
    from agent.study.series import classify_series

    result = classify_series(train, test, model, seed)
    show(
        result, as_json, lambda found: score_lines(model, found.scores) if found.scores else found.predictions
    )


@study.command()
@click.argument("subjects", type=FILE)
@click.argument("breaths", type=FILE, required=False)
@click.option(
    "--model", "models", type=click.Choice(SERIES_MODELS + GAS_MODELS), multiple=True, default=["default"]
)
@click.option(
    "--signal", "signals", type=click.Choice(SIGNALS), multiple=True, help="Instead of the model's own."
)
@click.option(
    "--phase", "phases", type=click.Choice(PHASES), multiple=True, help="Instead of the model's own."
)
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True, help="Of each repeat.")
@click.option("--repeats", type=click.IntRange(1, 1000), default=10, show_default=True, help="Of all folds.")
@click.option("--leave-one-out", is_flag=True, help="Instead of repeated folds.")
@click.option(
    "--permutations",
    type=click.IntRange(0, 99_999),
    default=99,
    show_default=True,
    help="Shuffles of the labels, for the test against chance.",
)
@click.option("--save", type=FILE, help="Train on the whole cohort, and write the classifier as ONNX.")
@seed_option
@json_option
def cohort(
    subjects: Path,
    breaths: Path | None,
    models: tuple[str, ...],
    signals: tuple[str, ...],
    phases: tuple[str, ...],
    leave_one_out: bool,
    save: Path | None,
    as_json: bool,
    **plan: Any,
) -> None:
    """Cross-validate classifiers on labelled exercise tests."""
    from dataclasses import replace

    from agent.study.cohort import read_cohort
    from agent.study.comparison import compare, train
    from models.cpet.evaluation import Plan
    from models.cpet.methods import BY_PHASE, METHODS
    from models.onnx_model import FitError

    if save and not (len(models) == 1 and METHODS[models[0]].exportable):
        exportable = ", ".join(name for name, method in METHODS.items() if method.exportable)
        raise click.UsageError(
            f"--save takes one --model of {exportable}. The others are for comparison only."
        )
    if save and not save.parent.is_dir():
        raise Failure(f"There is no folder {save.parent}.")
    if phases and (fixed := [name for name in models if METHODS[name].inputs is BY_PHASE]):
        raise click.UsageError(f"{fixed[0]} always uses rest, exercise and recovery, so it takes no --phase.")
    with explained():
        group = read_cohort(subjects, breaths)
    stretches, chosen = tuple((phase,) for phase in PHASES if phase in phases), {}
    for name in models:
        own = group.shared(METHODS[name].inputs)
        chosen[name] = replace(own, signals=signals or own.signals, stretches=stretches or own.stretches)
    plan |= {"folds": None, "repeats": 1} if leave_one_out else {}
    with progress_line() as say:
        comparison = compare(
            group,
            chosen,
            Plan(**plan),
            lambda name, done, most: say(f"Scoring {name}: {done} of at most {most} fits"),
        )
    show_comparison(comparison, as_json)
    if save:
        try:
            save.write_bytes(train(group, models[0], chosen[models[0]], comparison).model.graph)
        except FitError as error:
            raise Failure(f"Nothing was saved: {error}.") from None


@study.command()
@click.argument("subjects", type=FILE)
@click.argument("breaths", type=FILE, required=False)
@click.option(
    "--normal",
    type=click.Choice(["friend", "hansen"]),
    default="friend",
    show_default=True,
    help="Whose normal values.",
)
@click.option("--peak-verdict", metavar="COLUMN", help="Your own verdicts on peak VO2: low or normal.")
@click.option("--threshold-verdict", metavar="COLUMN", help="Your own verdicts on VO2 at the threshold.")
@json_option
def flowchart(
    subjects: Path,
    breaths: Path | None,
    normal: Any,
    peak_verdict: str | None,
    threshold_verdict: str | None,
    as_json: bool,
) -> None:
    """Score the textbook flowchart on a cohort."""
    from agent.study.cohort import read_cohort
    from agent.study.rules import follow_flowchart

    with explained():
        result = follow_flowchart(read_cohort(subjects, breaths), normal, peak_verdict, threshold_verdict)
    if not as_json:
        show(result, as_json, path_lines)
    show_comparison(result, as_json)


@study.command()
@click.argument("subjects", type=FILE)
@json_option
def responders(subjects: Path, as_json: bool) -> None:
    """Label who responded to training. It goes by their fall in pressure, and scores the clinical guess."""
    from agent.named_files import read_file
    from agent.study.rules import find_responders
    from drivers.cpet.cohort import read_subjects

    show(read_file(subjects, lambda data: find_responders(read_subjects(data))), as_json, responder_lines)


def show_comparison(comparison: Comparison, as_json: bool) -> None:
    show(comparison, as_json, comparison_lines)
    for name, model in comparison.models.items():
        for text in model.warnings:
            warn(f"Warning, {name}: {text}")


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield "Subjects: " + ", ".join(f"{count} {name}" for name, count in comparison.subjects.items())
    for name, model in comparison.models.items():
        yield from score_lines(
            f"{name} on {', '.join(model.inputs.signals)}" if model.inputs else name, model.scores
        )
    yield f"The protocol alone: accuracy {interval(comparison.protocol_only.accuracy)}"
    yield f"Always the commonest label: accuracy {comparison.majority:.3f}"
    if len(comparison.models) > 1:
        yield "The best of several models scores higher here than it will on new people."


def score_lines(name: str, scores: Scores) -> Iterator[str]:
    chance = "" if scores.p_value is None else f", permutation p = {scores.p_value:g}"
    yield f"{name}: accuracy {interval(scores.accuracy)}{chance}"
    for label, own in scores.classes.items():
        precision, recall, f1 = map(interval, (own.precision, own.recall, own.f1))
        yield f"  {label}: precision {precision}, recall {recall}, F1 {f1}"


def interval(share: Share | None) -> str:
    return f"{share.value:.3f} ({share.low:.2f}–{share.high:.2f})" if share else "unknown"


def path_lines(result: Flowchart) -> Iterator[str]:
    for path in result.paths:
        peak, threshold = ("low" if low else "normal" for low in (path.peak_low, path.threshold_low))
        yield f"{path.subject} ({path.label}): peak {peak}, threshold {threshold}: {path.outcome}"


def responder_lines(result: Responders) -> Iterator[str]:
    for row in result.subjects:
        fall = "" if row.fall_percent is None else f", fall {row.fall_percent:.1f}%, z {row.z:.2f}"
        guess = f", guessed {row.clinical_guess}" if row.clinical_guess else ""
        yield f"{row.subject}: {row.label}{fall}{guess}"
    if result.clinical_guess:
        yield from score_lines("The clinical guess", result.clinical_guess)
