"""The SQLite store. All SQL lives in this package."""

import importlib
import sys

# sqlite-utils loads pandas wherever that happens to be installed, which costs every command 0.1 s and 35 MiB.
if "pandas" not in sys.modules:
    sys.modules["pandas"] = None  # type: ignore[assignment]
    importlib.import_module("sqlite_utils")
    del sys.modules["pandas"]
