"""`cardiod recovery`."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from agent.cli.common import at_option, commands, json_option, person_option, show, snapshot_of

if TYPE_CHECKING:
    from agent.analysis.recovery import Recovery


@commands.command()
@at_option
@person_option
@json_option
def recovery(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Show how heart rate recovers after effort."""
    from agent.analysis.recovery import recovery

    with snapshot_of(person, at) as snapshot:
        show(recovery(snapshot), as_json, recovery_lines)


def recovery_lines(result: "Recovery") -> Iterator[str]:
    if half := result.half_life_s:
        yield f"Heart rate falls half way in {half.value:.0f} s ({half.low:.0f}–{half.high:.0f}), at 15 °C."
