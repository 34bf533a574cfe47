"""Who may open the files that hold health data."""

from pathlib import Path


def is_shared(folder: Path) -> bool:
    """Open to its group or its access list and to nobody else, as the installer leaves the data folder."""
    return folder.stat().st_mode & 0o077 == 0o070


def create_file(path: Path) -> None:
    # Opening and closing a database file would drop this process's SQLite locks on it.
    if not path.exists():
        path.touch(mode=0o660 if is_shared(path.parent) else 0o600)


def create_folder(path: Path) -> None:
    path.mkdir(mode=0o770 if is_shared(path.parent) else 0o700, exist_ok=True)
