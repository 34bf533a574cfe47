"""Where each key-paired model keeps its records and its clock."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Layout:
    swapped: bool  # the two bytes of every 16-bit word
    record_size: int
    read_size: int
    settings: int
    settings_write: int
    clock_offset: int
    clock_size: int


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    layout: Layout
    rings: tuple[int, ...]  # where each user's records start
    slots: int
    also: tuple[str, ...] = ()  # only names that stand for one map: "M4" and "M7" cover several
    advertised: tuple[int, ...] = ()
    clock_can_be_set: bool = False


EVOLV = Layout(True, 14, 0x38, 0x260, 0x286, 0x14, 10)
RS7 = Layout(True, 14, 0x38, 0x260, 0x2A4, 0x2C, 16)
COMPLETE = Layout(True, 14, 0x10, 0x260, 0x2A4, 0x2C, 16)
UNSWAPPED = Layout(False, 16, 0x10, 0x010, 0x054, 0x2C, 16)

MODELS = (
    Model("HEM-7600T", EVOLV, (0x2AC,), 100, ("Evolv", "BP7000"), (0x21F, 0x11F), clock_can_be_set=True),
    Model("HEM-7322T", EVOLV, (0x2AC, 0x824), 100, clock_can_be_set=True),
    Model("HEM-7280T", EVOLV, (0x2AC, 0x824), 100),
    Model("HEM-6232T", RS7, (0x2E8, 0x860), 100, ("RS7",)),
    Model("HEM-7530T", COMPLETE, (0x2E8,), 90, ("Complete",)),
    Model("HEM-7150T", UNSWAPPED, (0x98,), 60, ("BP7250",)),
    Model("HEM-7151T", UNSWAPPED, (0x98,), 80, ("BP5250",), (0x160,)),
    Model("HEM-7155T", UNSWAPPED, (0x98, 0x458), 60, clock_can_be_set=True),
    Model("HEM-7361T", UNSWAPPED, (0x98, 0x6D8), 100, (), (0x258,), clock_can_be_set=True),
    Model("HEM-7342T", UNSWAPPED, (0x98, 0x6D8), 100, ("BP7450",)),
)


def named(text: str) -> Model | None:
    """As printed on the cuff, where a code for the market may follow: HEM-7600T-E."""
    wanted = _bare(text)
    return next((model for model in MODELS if wanted in map(_bare, (model.name, *model.also))), None)


def advertised_as(name: str | None) -> Model | None:
    code = advertised_code(name)
    return next((model for model in MODELS if code in model.advertised), None)


def advertised_code(name: str | None) -> int | None:
    """None for anything but an Omron cuff."""
    found = re.match(r"BLESmart_(0000[0-9A-F]{4})", name or "", re.IGNORECASE)
    return int(found[1], 16) if found else None


def _bare(name: str) -> str:
    return re.sub(r"^(OMRON\s*)?(HEM[-_ ]?)?|(?<=\dT)[-_][A-Z]+$", "", name.strip().upper())
