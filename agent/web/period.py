"""A run of whole days."""

from dataclasses import dataclass
from datetime import date, timedelta, tzinfo

from agent.errors import Failure
from agent.times import midnight

REPORT_DAYS = 90


@dataclass(frozen=True, slots=True)
class Period:
    first: date
    last: date

    @classmethod
    def ending(cls, last: date, days: int) -> Period:
        return cls(last - timedelta(days=days - 1), last)

    @classmethod
    def chosen(cls, first: date | None, last: date | None, today: date, days: int = REPORT_DAYS) -> Period:
        last = min(last or today, today)
        if min(first or last, last).year <= 1970:
            raise Failure("A period must lie after 1970.")
        if first and first > last:
            raise Failure(f"The period cannot begin on {first}, after its end on {last}.")
        return cls(first, last) if first else cls.ending(last, days)

    @classmethod
    def usual(cls, today: date, last_reading: date | None) -> Period:
        """A report's last 90 days, or those of a log that ended before them."""
        recent = cls.ending(today, REPORT_DAYS)
        return (
            cls.ending(last_reading, REPORT_DAYS) if last_reading and last_reading < recent.first else recent
        )

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def span(self, zone: tzinfo) -> tuple[float, float]:
        return midnight(self.first, zone), midnight(self.last + timedelta(1), zone)
