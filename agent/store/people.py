"""People, and the revision that tells the daemon when their data has changed."""

import re
import unicodedata
from datetime import date
from typing import Any, Literal
from zoneinfo import ZoneInfo

import msgspec
import tzlocal

from agent.errors import Failure, WrongCall
from agent.store.database import Store

UNASSIGNED = "unassigned"


class Person(msgspec.Struct, frozen=True):
    id: int
    slug: str
    name: str
    timezone: str
    born: date | None
    sex: Literal["female", "male"] | None
    height_cm: float | None
    weight_kg: float | None
    pregnant: bool
    beta_blockers: bool
    target_systolic: float | None
    target_diastolic: float | None
    revision: int
    due_revision: int

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def age(self, on: date) -> float | None:
        if self.born is None:
            return None
        years = on.year - self.born.year - ((on.month, on.day) < (self.born.month, self.born.day))
        return float(years)


def everyone(store: Store) -> list[Person]:
    return store.rows(Person, "SELECT * FROM people ORDER BY id")


def by_id(store: Store, person_id: int | None) -> Person | None:
    return next(iter(store.rows(Person, "SELECT * FROM people WHERE id = ?", person_id)), None)


def find(store: Store, name: str) -> Person | None:
    wanted, people = _folded(name), everyone(store)
    named = [person for person in people if _folded(person.name) == wanted]
    return next(iter(named or [person for person in people if person.slug == wanted]), None)


def choose(store: Store, name: str | None) -> Person:
    """The person that a command means. The first use creates one."""
    if not everyone(store):
        with store.write():
            if not everyone(store):
                return add(store, name or "me")
    people = everyone(store)
    names = ", ".join(person.name for person in people)
    if name is None:
        if len(people) > 1:
            raise WrongCall(f"Say whom you mean with --person: {names}.")
        return people[0]
    if person := find(store, name):
        return person
    raise Failure(f"There is nobody called {name!r}, only {names}. Add people with `cardiod person add`.")


def add(store: Store, name: str, **details: Any) -> Person:
    with store.write():
        _check_name(store, name)
        taken = {person.slug for person in everyone(store)} | {UNASSIGNED}
        base = slug = slugify(name) or "person"
        number = 1
        while slug in taken:
            slug = f"{base}-{(number := number + 1)}"
        details["timezone"] = details.get("timezone") or system_zone()
        store.db.table("people").insert({"slug": slug, "name": name.strip(), **details})
        return everyone(store)[-1]


def update(store: Store, person: Person, **details: Any) -> None:
    with store.write():
        if "name" in details:
            _check_name(store, details["name"], person)
        store.db.table("people").update(person.id, details)
        touch(store, person.id)


def remove(store: Store, person: Person) -> None:
    with store.write():
        # A cuff that they used must not hand their slot to whoever it was paired for.
        used = "SELECT address FROM device_slots WHERE person_id = ?"
        store.change(f"UPDATE devices SET shared = 1 WHERE address IN ({used})", person.id)
        # The large tables go first: otherwise each deleted source would search through them.
        for table in ("minutes", "observations", "series", "sleep", "days"):
            store.change(f"DELETE FROM {table} WHERE person_id = ?", person.id)
        store.change("DELETE FROM people WHERE id = ?", person.id)


def touch(store: Store, person_id: int | None, *, due: bool = True) -> None:
    """Note a change. One that is not `due`, such as a minute of live heart rate, waits for the next refit."""
    store.change(
        """UPDATE people SET revision = revision + 1, due_revision = iif(?, revision + 1, due_revision)
        WHERE id = ?""",
        due,
        person_id,
    )


def system_zone() -> str:
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError) as error:
        raise Failure(f"The system's time zone is unclear; set TZ, as in Europe/Paris. {error}") from None


def slugify(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9_]+", "-", plain).strip("-")[:40]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _check_name(store: Store, name: str, bearer: Person | None = None) -> None:
    if (
        not name.strip()
        or len(name) > 80
        or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    ):
        raise Failure("A name needs 1 to 80 printable characters.")
    other = find(store, name)
    if other and other != bearer:
        raise Failure(f"There is already someone called {name!r}.")
