"""Files, folders, gzip and zips within zips, as one stream of plain files."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from drivers.readings import Unreadable

LARGEST_FILE = 256 << 20
DEEPEST_NESTING = 4
ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
BROKEN = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, Unreadable)
EMAIL = re.compile(r"[^/@\s]+@[^/_\s]+")  # Garmin puts the account's address into every name


@dataclass(frozen=True, slots=True)
class File:
    name: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Refusal:
    name: str
    reason: str


def walk(paths: Iterable[Path]) -> Iterator[File | Refusal]:
    for path in paths:
        name = str(path)
        try:
            if path.is_dir():
                yield from walk(sorted(child for child in path.iterdir() if _wanted(child)))
            else:
                with path.open("rb") as stream:
                    yield from _unpack(name, stream, 0)
        except BROKEN as error:
            yield _refusal(name, error)


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))


def _wanted(child: Path) -> bool:
    return not is_hidden(child.name) and (child.is_file() or (child.is_dir() and not child.is_symlink()))


def _unpack(name: str, stream: IO[bytes], depth: int) -> Iterator[File | Refusal]:
    head = stream.read(1 << 16)
    if not head.startswith((ZIP, GZIP)):
        yield File(EMAIL.sub("…", name), _rest(head, stream))
        return
    if depth == DEEPEST_NESTING:
        raise Unreadable(f"archives are nested more than {DEEPEST_NESTING} deep")
    stream.seek(0)
    if head.startswith(GZIP):
        yield from _unpack(name, io.BytesIO(_rest(b"", gzip.GzipFile(fileobj=stream))), depth + 1)
        return
    # A zip is read from its end, and seeking back in a compressed stream starts it over.
    with zipfile.ZipFile(io.BytesIO(_rest(b"", stream)) if depth else stream) as archive:
        for member in archive.infolist():
            if member.is_dir() or is_hidden(member.filename):
                continue
            inner = f"{name}{os.sep}{member.filename}"
            try:
                with archive.open(member) as content:
                    yield from _unpack(inner, content, depth + 1)
            except BROKEN as error:
                yield _refusal(inner, error)


def _rest(head: bytes, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    parts, size = [head], len(head)
    while part := stream.read(1 << 20):
        parts.append(part)
        if (size := size + len(part)) > LARGEST_FILE:
            raise Unreadable(f"larger than the limit of {LARGEST_FILE >> 20} MiB for one file")
    return b"".join(parts)


def _refusal(name: str, error: Exception) -> Refusal:
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return Refusal(EMAIL.sub("…", name), EMAIL.sub("…", reason))
