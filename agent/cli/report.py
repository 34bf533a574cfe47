"""`cardiod report`."""

from datetime import datetime
from pathlib import Path

import click

from agent.cli.common import commands, opened, person_option, printable

DATE = click.DateTime(["%Y-%m-%d"])


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--from", "first", type=DATE, metavar="DATE", help="The first day.")
@click.option("--to", "last", type=DATE, metavar="DATE", help="The last day; today by default.")
@click.option("--days", type=click.IntRange(1, 7320), help="In place of --from; 90 by default.")
@click.option("--notes", is_flag=True, help="Include every note, not only changes of treatment.")
@person_option
def report(
    file: Path,
    first: datetime | None,
    last: datetime | None,
    days: int | None,
    notes: bool,
    person: str | None,
) -> None:
    """Write a report for a doctor. It is one HTML file that prints on two or three pages."""
    from agent import privacy
    from agent.store import people, pressure
    from agent.web.period import REPORT_DAYS, Period
    from agent.web.report import render

    if first and days:
        raise click.UsageError("Give --from or --days, not both.")
    if file.is_file() and not _is_replaceable(file):
        raise click.ClickException(f"{file} exists and is not a report. Choose another name.")
    if file.suffix.lower() == ".pdf":
        raise click.UsageError("The report is HTML. Name it like report.html; a browser prints it as a PDF.")
    with opened() as (store, settings):
        owner = people.choose(store, person)
        now = datetime.now(owner.zone)
        if first or last or days:
            dates = [each.date() if each else None for each in (first, last)]
            period = Period.chosen(dates[0], dates[1], now.date(), days or REPORT_DAYS)
        else:
            latest = pressure.latest(store, owner.id, now.timestamp())
            period = Period.usual(now.date(), latest.time.date() if latest and latest.time else None)
        html = render(store, settings, owner, period, all_notes=notes)
    if file == Path("-"):
        click.echo(html)
        return
    privacy.create_file(file)
    file.write_text(html, encoding="utf-8")
    click.echo(printable(f"Wrote the report for {owner.name}, {period.first} to {period.last}, to {file}."))


def _is_replaceable(file: Path) -> bool:
    """Naming a log of readings by mistake, as if it were the input, must not destroy it."""
    with file.open("rb") as existing:
        head = existing.read(1000)
    return not head or b'<meta name="generator" content="cardiod">' in head
