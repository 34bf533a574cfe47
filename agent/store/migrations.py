"""Every change to a released schema is a new function at the end of this file."""

from importlib.resources import files

from sqlite_utils import Database, Migrations

migrations = Migrations("cardiod")


@migrations()
def create_schema(db: Database) -> None:
    for script in sorted(files("agent.store").joinpath("schema").iterdir(), key=lambda file: file.name):
        db.executescript(script.read_text(encoding="utf-8"))
