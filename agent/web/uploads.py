"""Takes a file from a browser into a person's inbox, where it is imported like any other."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from http import HTTPStatus
from io import BufferedIOBase
from itertools import count
from pathlib import Path

from agent import privacy
from agent.web.guard import Refusal
from drivers.archives import UNFINISHED

LARGEST = 2 << 30
KEPT_FREE = 512 << 20  # for readings, and for the import itself
BLOCK = 1 << 16
IN_TRANSIT = ".upload-"  # hidden, so the inbox passes over it
LONGEST_NAME = 200  # bytes


def receive(folder: Path, name: str, body: BufferedIOBase, size: int) -> Path:
    """The file appears whole or not at all, and never in place of another."""
    if size > LARGEST:
        raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The limit is {LARGEST >> 30} GiB for a file.")
    if not size:
        raise Refusal(HTTPStatus.BAD_REQUEST, "The file is empty.")
    folder.mkdir(parents=True, exist_ok=True)
    if size + KEPT_FREE > shutil.disk_usage(folder).free:
        raise Refusal(HTTPStatus.INSUFFICIENT_STORAGE, "The disk is too full for this file.")
    unfinished = folder / f"{IN_TRANSIT}{secrets.token_hex(8)}"
    privacy.create_file(unfinished)
    try:
        with unfinished.open("wb") as file:
            while size:
                if not (block := body.read(min(size, BLOCK))):
                    raise Refusal(HTTPStatus.BAD_REQUEST, "The upload broke off.")
                size -= file.write(block)
            file.flush()
            os.fsync(file.fileno())
        return _publish(unfinished, folder / safe_name(name))
    finally:
        unfinished.unlink(missing_ok=True)


def clear_interrupted(inbox: Path) -> None:
    for leftover in inbox.glob(f"*/{IN_TRANSIT}*"):
        with suppress(OSError):
            leftover.unlink()


def safe_name(name: str) -> str:
    """Inside the folder, and not of a kind that the inbox passes over."""
    plain = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", name)[-1])
    plain = plain.encode()[-LONGEST_NAME:].decode(errors="ignore").strip(" ._-") or "upload"
    return f"{plain}.upload" if plain.lower().endswith(UNFINISHED) else plain


def _publish(unfinished: Path, wanted: Path) -> Path:
    numbers, target = count(2), wanted
    while True:
        try:
            target.hardlink_to(unfinished)
        except FileExistsError:
            target = wanted.with_stem(f"{wanted.stem} ({next(numbers)})")
        else:
            return target
