"""One column of numbers from any table, split by the labels in another."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from drivers.exports import grid
from drivers.readings import Floats, Unreadable

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "–", "—", "."}
TITLE_ROWS = 50


@dataclass(frozen=True, slots=True)
class Samples:
    by_label: dict[str, Floats]  # in sorted order
    skipped: int  # rows without a value or a label


def read_samples(data: bytes, value: str, group: str) -> Samples:
    rows, header, (value_at, group_at) = _find(grid.read_sheets(data), value, group)
    kept, skipped = [], 0
    for number, row in enumerate(rows[header + 1 :], header + 2):
        cell, label = (row[at] if at < len(row) else "" for at in (value_at, group_at))
        if any(row[len(rows[header]) :]):
            raise Unreadable(
                f"row {number} has more cells than the header; is there a decimal comma without quotes?"
            )
        if cell.lower() in MISSING or label.lower() in MISSING - {"none"}:
            skipped += any(row)
        elif row != rows[header]:
            kept.append((number, cell, label))

    values = grid.numbers([cell for _, cell, _ in kept], unit=True)
    if len(bad := (~(np.abs(values) < 1e100)).nonzero()[0]):
        number, cell, _ = kept[bad[0]]
        raise Unreadable(f"row {number}: {cell[:40]!r} in the column {value!r} is not a number")
    _refuse_thousands(kept, value)
    spellings = _spellings(Counter(label for _, _, label in kept))
    labels = np.array([spellings[label] for _, _, label in kept])
    names = sorted(set(spellings.values()))
    order = labels.argsort(kind="stable")
    parts = np.split(values[order], labels[order].searchsorted(names[1:])) if names else []
    return Samples(dict(zip(names, parts, strict=True)), skipped)


def _find(sheets: list[list[grid.Row]], *wanted: str) -> tuple[list[grid.Row], int, list[int]]:
    for rows in sheets:
        for index, row in enumerate(rows[:TITLE_ROWS]):
            names = [_folded(cell) for cell in row]
            if all(_folded(name) in names for name in wanted):
                if twice := [name for name in wanted if names.count(_folded(name)) > 1]:
                    raise Unreadable(f"two columns are called {twice[0]!r}")
                return rows, index, [names.index(_folded(name)) for name in wanted]
    top = (row for rows in sheets for row in rows[:TITLE_ROWS])
    header = max(top, key=lambda row: sum(map(bool, row)), default=[])
    missing = [name for name in wanted if _folded(name) not in map(_folded, header)]
    raise Unreadable(
        f"no column {' or '.join(map(repr, missing))}; there are: {', '.join(header)[:300] or 'none'}"
    )


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())


def _spellings(counts: Counter[str]) -> dict[str, str]:
    """`Yes` and `yes`, or `1` and `1.0`, are one group, named as it is most often."""
    commonest: dict[object, str] = {}
    spellings = {}
    for label, _ in counts.most_common():
        number = grid.number(label)
        spellings[label] = commonest.setdefault(number if number == number else _folded(label), label)
    return spellings


def _refuse_thousands(kept: list[tuple[int, str, str]], column: str) -> None:
    """Where every comma has three digits after it, it may as well group thousands as mark decimals."""
    marked = [(number, cell) for number, cell, _ in kept if cell.count(",") == 1 and "." not in cell]
    if marked and all(grid.GROUPED.fullmatch(cell) for _, cell in marked):
        number, cell = marked[0]
        raise Unreadable(
            f"row {number}: the comma of {cell!r} in {column!r} could mark thousands or decimals; "
            "save the column without thousands separators, or with a decimal point"
        )
