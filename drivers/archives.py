"""Files, folders, gzip and zips within zips, as one stream of plain files."""

import gzip
import hashlib
import io
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from drivers.exports.grid import is_workbook
from drivers.readings import Unreadable

HEAD_BYTES = 1 << 16
LARGEST_IN_MEMORY = 256 << 20
LARGEST_FILE = 16 << 30
LARGEST_ARCHIVE = 64 << 30  # unpacked, with all the archives in it
LARGEST_EXPANSION = 900  # only a run of one byte packs better; real exports reach about 30
DEEPEST_NESTING = 4
UNFINISHED = (".part", ".partial", ".crdownload", ".tmp", ".filepart")  # downloads that are under way
ZIP, GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
BROKEN = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, ValueError)
EMAIL = re.compile(r"[^/@\s]+@[^/_\s]+")  # Garmin puts the account's address into every name


@dataclass(slots=True)
class Allowance:
    """How much more one file on disk may unpack to."""

    total: int
    used: int = 0

    def take(self, size: int) -> None:
        self.used += size
        if self.used > self.total:
            raise Unreadable(
                f"unpacks to more than {self.total >> 20:,} MiB, the limit for an archive of its size"
            )


@dataclass(frozen=True, slots=True)
class File:
    """Open until the walk goes on. `chosen` says that the user named it, and not its folder or archive."""

    name: str
    head: bytes
    stream: IO[bytes] | None = None  # None if the head is all of it
    chosen: bool = True
    size: int | None = None  # gzip does not tell
    allowance: Allowance | None = None

    @property
    def data(self) -> bytes:
        return self.head if self.stream is None else b"".join(self.blocks(LARGEST_IN_MEMORY))

    def open(self) -> IO[bytes]:
        if self.stream is None:
            return io.BytesIO(self.head)
        self.stream.seek(0)
        return self.stream

    def blocks(self, limit: int = LARGEST_FILE) -> Iterator[bytes]:
        too_large = Unreadable(f"larger than the limit of {limit >> 20:,} MiB for such a file")
        if (self.size or 0) > limit:
            raise too_large
        try:
            stream, size = self.open(), 0
            while block := stream.read(1 << 20):
                if (size := size + len(block)) > limit:
                    raise too_large
                if self.size is None and self.allowance:
                    Allowance(self.allowance.total, self.allowance.used).take(size)
                yield block
        except BROKEN as error:
            raise Unreadable(_reason(error)) from None

    def sha256(self, limit: int = LARGEST_FILE) -> str:
        digest = hashlib.sha256()
        for block in self.blocks(limit) if self.stream else [self.head]:
            digest.update(block)
        return digest.hexdigest()


@dataclass(frozen=True, slots=True)
class Refusal:
    name: str
    reason: str


def walk(paths: Iterable[Path], chosen: bool = True) -> Iterator[File | Refusal]:
    for path in paths:
        name = str(path)
        try:
            if path.is_dir():
                with os.scandir(path) as entries:
                    children = sorted(entry.name for entry in entries if _wanted(entry))
                yield from walk((path / child for child in children), chosen=False)
                continue
            with path.open("rb") as opened:
                size: int | None = os.fstat(opened.fileno()).st_size
                stream, size = (opened, size) if opened.seekable() else (_piped(opened), None)
                total = min(max(LARGEST_IN_MEMORY, (size or 0) * LARGEST_EXPANSION), LARGEST_ARCHIVE)
                yield from _unpack(name, stream, size, chosen, Allowance(total), 0)
        except (*BROKEN, Unreadable) as error:
            yield Refusal(_private(name), _reason(error))


def is_hidden(name: str) -> bool:
    parts = (part for part in name.split("/") if part not in (".", ".."))
    return any(part.startswith((".", "~$")) or part == "__MACOSX" for part in parts)


def _wanted(entry: os.DirEntry[str]) -> bool:
    is_whole_file = entry.is_file() and not entry.name.lower().endswith(UNFINISHED)
    return not is_hidden(entry.name) and (is_whole_file or entry.is_dir(follow_symlinks=False))


def _piped(stream: IO[bytes]) -> IO[bytes]:
    data = stream.read(LARGEST_IN_MEMORY + 1)
    if len(data) > LARGEST_IN_MEMORY:
        raise Unreadable(f"larger than the limit of {LARGEST_IN_MEMORY >> 20} MiB for a pipe")
    return io.BytesIO(data)


def _unpack(
    name: str, stream: IO[bytes], size: int | None, chosen: bool, allowance: Allowance, depth: int
) -> Iterator[File | Refusal]:
    head = stream.read(HEAD_BYTES)
    file = File(_private(name), head, stream if len(head) == HEAD_BYTES else None, chosen, size, allowance)
    if not head.startswith((*ZIP, GZIP)):
        yield file
    elif depth == DEEPEST_NESTING:
        raise Unreadable(f"archives are nested more than {DEEPEST_NESTING} deep")
    elif head.startswith(GZIP):
        inner = cast(IO[bytes], gzip.GzipFile(mode="rb", fileobj=file.open()))
        yield from _unpack(name, inner, None, chosen, allowance, depth + 1)
    elif depth and file.stream:
        # A zip is read from its end, and seeking back in a compressed stream starts it over.
        with tempfile.TemporaryFile() as copy:
            copy.writelines(file.blocks())
            yield from _members(name, File(file.name, head, copy, chosen, size), allowance, depth)
    else:
        yield from _members(name, file, allowance, depth)


def _members(name: str, file: File, allowance: Allowance, depth: int) -> Iterator[File | Refusal]:
    with zipfile.ZipFile(file.open()) as archive:
        if is_workbook(archive):
            yield file
            return
        members = [each for each in archive.infolist() if not is_hidden(each.filename)]
        allowance.take(sum(member.file_size for member in members))
        for member in members:
            inner = f"{name}{os.sep}{member.filename}"
            try:
                if not member.filename.endswith("/"):
                    with archive.open(member) as content:
                        yield from _unpack(inner, content, member.file_size, False, allowance, depth + 1)
            except (*BROKEN, Unreadable) as error:
                if allowance.used > allowance.total:
                    raise
                yield Refusal(_private(inner), _reason(error))


def _private(text: str) -> str:
    """Also mends names that are not valid Unicode, which JSON cannot hold."""
    return (EMAIL.sub("…", text) if "@" in text else text).encode(errors="replace").decode()


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if "encrypted" in str(error):
        return "is protected by a password; unpack it first"
    return _private(f"a damaged or unfinished archive ({error})")
