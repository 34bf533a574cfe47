"""The templates, the words that they put numbers into, and what a browser may run."""

import base64
import hashlib
from datetime import date, datetime
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from agent.analysis.home_averages import Average
from agent.store.pressure import Reading


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def prepare_page() -> None:
    """So that the first visitor does not wait for the templates to compile."""
    for name in _environment().list_templates(["html"]):
        if name != "report.html":
            _environment().get_template(name)


@cache
def policy() -> str:
    """Our own style and script, known by their hashes, and nothing from elsewhere."""
    style, script = (
        base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()
        for name in ("style.css", "page.js")
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'"
    )


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def moment(when: datetime, today: date | None = None) -> str:
    """With `today`, as short as stays clear."""
    text = day(when)
    if today:
        near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((when.date() - today).days)
        text = near or text.removesuffix(f" {today.year}")
    return f"{text}, {when:%H:%M}"


def whole(number: float | None) -> str:
    return "–" if number is None else f"{round(number):,}"


def mmhg(pressure: Reading | Average | None) -> str:
    return f"{pressure.systolic:.0f}/{pressure.diastolic:.0f}" if pressure else "–"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


@cache
def _asset(name: str) -> Markup:
    return Markup(files("agent.web").joinpath("templates", name).read_text(encoding="utf-8"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("agent.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {each.__name__: each for each in (day, moment, whole, mmhg, counted, sentence)}
    environment.globals |= {"asset": _asset, "policy": policy}
    return environment
