"""Words in many languages, in a form that can be compared. Names of months come from Babel."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from drivers.readings import Unreadable

LANGUAGES = re.findall(
    r"\w+",
    """en de fr es it pt nl sv da nb fi is pl cs sk sl hr hu ro bg el tr ru uk sr sr_Latn lt lv et ca
    ar he fa hi th id ms vi ja ko zh""",
)
OLD_SPELLINGS = {"mrz": "marz", "janner": "januar", "jaen": "januar", "maerz": "marz"}
MARKS = re.compile("[\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff\x00]")
WORD = re.compile(r"[^\s\d,/:;()-]+")
Words = tuple[str, ...]


def fold(text: str) -> str:
    """Without case, accents, invisible marks and full-width forms."""
    if text.isascii():
        return text.lower().strip("\x00 \t\r\n")
    bare = MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("\u0131", "i").strip()


def words_of(folded: str) -> Words:
    found = (word.replace(".", "").strip("'") for word in WORD.findall(folded))
    return tuple(OLD_SPELLINGS.get(word, word) for word in found if word)


def months(phrases: Collection[Words], language: str | None) -> dict[Words, int]:
    """The month in each phrase, by the language that explains most of them."""
    readings = []
    for each in dict.fromkeys(filter(None, [language, *LANGUAGES])):
        found = {phrase: month for phrase in phrases if (month := _month(phrase, each))}
        # In "mar, 1 abr", English would take Tuesday for March.
        plain_english = each == "en" and all(_month(phrase[-1:], "en") for phrase in phrases)
        if len(found) == len(phrases) and (each == language or plain_english):
            return found
        readings.append((each, found))
    first, best = max(readings, key=lambda reading: _fit(*reading))
    for other, found in readings:
        for phrase in found.keys() & best.keys() if _fit(other, found) == _fit(first, best) else ():
            if found[phrase] != best[phrase]:
                raise Unreadable(
                    f"{' '.join(phrase)!r} is not the same month in every language; "
                    f"say which it is with --language {first} or --language {other}"
                )
    return best


def _fit(language: str, found: dict[Words, int]) -> tuple[int, bool]:
    """A language that has these very words beats one whose names only begin with them."""
    names = _month_names(language)
    return len(found), all(any((word, month) in names for word in phrase) for phrase, month in found.items())


@cache
def half_of_day(words: Words) -> str | None:
    """`am` or `pm`, if these words say so."""
    from babel.dates import get_period_names

    for language in LANGUAGES:
        for half in ("am", "pm"):
            name = words_of(fold(get_period_names("abbreviated", "format", language)[half]))
            if "".join(name) in ("".join(words), *words):
                return half
    return None


def _month(phrase: Words, language: str) -> int | None:
    names = _month_names(language)
    for word in reversed(phrase):  # a weekday comes first, and may look like a month
        found = {month for name, month in names if word == name or (len(word) > 2 and name.startswith(word))}
        if len(found) == 1:
            return found.pop()
    return None


@cache
def _month_names(language: str) -> set[tuple[str, int]]:
    from babel.dates import get_month_names

    return {
        (max(words, key=len), month)
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
        for month, name in get_month_names(width, context, language).items()
        if (words := words_of(fold(name)))
    }
