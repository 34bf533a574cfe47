"""How much room the data folder has left."""

import shutil
from pathlib import Path

LOW_BYTES, FULL_BYTES = 50 << 20, 256 << 10


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < FULL_BYTES


def shortage(folder: Path) -> str | None:
    if shutil.disk_usage(folder).free >= LOW_BYTES:
        return None
    if is_full(folder):
        return f"The disk that holds {folder} is full. Cuffs keep their readings until there is room."
    return f"The disk that holds {folder} is nearly full. Make room on it."
