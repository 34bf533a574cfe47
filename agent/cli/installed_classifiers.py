"""`cardiod study`: saved classifiers, tried on a file or installed on this agent."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent.cli.classifiers import FILE, interval
from agent.cli.common import json_option, opened, show, study, warn
from agent.errors import Failure

if TYPE_CHECKING:
    from models.cpet.saved import Classifier


def load(file: Path) -> Classifier:
    from agent.named_files import read_file
    from models.cpet import saved
    from models.onnx_model import FitError

    try:
        classifier = read_file(file, saved.load)
    except FitError as error:
        raise Failure(f"{file} cannot be used: {error}.") from None
    for text in classifier.card.warnings:
        warn(f"Warning: {text}")
    return classifier


@study.command()
@click.argument("model", type=FILE)
@click.argument("file", type=FILE)
@click.option("--weight", type=click.FloatRange(10, 400), help="In kg, if the file does not give it.")
@json_option
def classify(model: Path, file: Path, weight: float | None, as_json: bool) -> None:
    """Score one file with a saved classifier. FILE is a test or a strap's heart rate, and is not stored."""
    from agent.analysis.research import RESEARCH_ONLY, classify, with_weight
    from agent.named_files import read_file
    from drivers.cpet.cohort import read_test_or_heart_rate

    classifier, test = load(model), read_file(file, read_test_or_heart_rate)
    scored = classify(
        classifier, with_weight(test.breaths, weight or test.subject.weight_kg), file.name, test.start
    )
    if not scored.scores:
        raise Failure(f"{file} cannot be scored: {scored.skipped}.")
    scores = ", ".join(f"{label} {score:.2f}" for label, score in scored.scores.items())
    show(scored, as_json, lambda _: [f"{scored.label} (scores: {scores})", RESEARCH_ONLY])


@study.command()
@click.argument("model", type=FILE)
@click.option("--name", help="The last part of its topic. The file's name by default.")
def install(model: Path, name: str | None) -> None:
    """Have this agent score everyone's exercise tests. It publishes under <person>/research/NAME."""
    import msgspec

    from agent.store import classifiers

    name = model.stem.lower() if name is None else name
    if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):
        raise click.UsageError("Give a --name of at most 64 of a-z, 0-9, _ and -.")
    classifier = load(model)
    card = msgspec.json.encode(classifier.card).decode()
    with opened() as (store, _):
        classifiers.install(store, classifiers.Installed(name, card, classifier.model.graph))
    click.echo(f"Installed. Its results are published under <person>/{classifiers.TOPIC}{name}.")


@study.command()
@click.argument("name")
def uninstall(name: str) -> None:
    """Remove an installed classifier and its results."""
    from agent.store import classifiers

    with opened() as (store, _):
        if not classifiers.uninstall(store, name):
            raise Failure(f"No classifier is called {name!r}. `cardiod study installed` lists them.")
    click.echo(f"Removed {name}.")


@study.command()
@json_option
def installed(as_json: bool) -> None:
    """List the installed classifiers."""
    import msgspec

    from agent.store import classifiers
    from models.cpet.saved import Card

    with opened() as (store, _):
        cards = {
            each.name: msgspec.json.decode(each.card, type=Card) for each in classifiers.installed(store)
        }
    lines = [
        f"{name}: {card.method}, {' or '.join(card.labels)}, accuracy {interval(card.scores.accuracy)}"
        for name, card in cards.items()
    ]
    show({"classifiers": cards}, as_json, lambda _: lines or ["No classifier is installed."])
