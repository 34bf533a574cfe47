"""What a file may leave unsaid."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    zone: tzinfo
    dates: DateOrder | None = None
    columns: tuple[str, ...] = ()
    language: str | None = None

    @property
    def stated(self) -> str:
        """The choices that the user made, as text to compare."""
        return " ".join(filter(None, [self.dates, ",".join(self.columns), self.language]))
