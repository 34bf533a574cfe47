"""A Garmin's storage, mounted as a disk or over MTP. It is only ever read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from drivers.readings import Unreadable

MEASUREMENTS = {"activity", "activities", "monitor", "sleep", "metrics", "hrvstatus"}
SERIAL = re.compile(r"[0-9]{1,10}")


@dataclass(frozen=True, slots=True)
class Garmin:
    folder: Path
    serial: str  # Garmin's "unit id"
    model: str

    def files(self) -> Iterator[Path]:
        for folder in _folders(self.folder):
            if folder.name.lower() in MEASUREMENTS:
                yield from sorted(path for path in folder.glob("[!.]*.[Ff][Ii][Tt]") if path.is_file())


def find(mount: Path) -> Garmin:
    """MTP puts a folder for each storage, such as `Primary`, above `GARMIN`."""
    for top in (mount, *_folders(mount)):
        for folder in (each for each in (top, *_folders(top)) if each.name.lower() == "garmin"):
            for path in folder.iterdir():
                if path.name.lower() == "garmindevice.xml":
                    return _described(path)
    raise Unreadable("holds no GARMIN/GarminDevice.xml")


def _described(path: Path) -> Garmin:
    try:
        device = ElementTree.parse(path)
    except ElementTree.ParseError as error:
        raise Unreadable(f"has a damaged {path.name} ({error})") from None
    if not SERIAL.fullmatch(serial := device.findtext("{*}Id", "").strip()):
        raise Unreadable(f"has no serial number in its {path.name}")
    return Garmin(
        path.parent, serial, device.findtext("{*}Model/{*}Description", "").strip()[:80] or "Garmin"
    )


def _folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir())
