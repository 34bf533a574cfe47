"""Fitted models and their results. Neither replaces one of a later revision, or outlives its person."""

import time
import zlib

import msgspec

from agent.store.database import Store
from agent.store.people import Person


class StoredModel(msgspec.Struct, frozen=True):
    name: str
    fingerprint: str
    data_start: float
    data_end: float
    inputs: str
    details: str
    onnx: bytes


class Result(msgspec.Struct, frozen=True):
    name: str
    revision: int
    computed_at: float
    payload: str


def model(store: Store, person: Person, name: str) -> StoredModel | None:
    """None also for a damaged one: a graph with a changed weight would load, and give wrong numbers."""
    query = """SELECT checksum, fingerprint, data_start, data_end,
        CAST(inputs AS BLOB), CAST(details AS BLOB), onnx FROM models WHERE person_id = ? AND name = ?"""
    for checksum, fingerprint, start, end, inputs, details, onnx in store.execute(
        query, person.id, name
    ).fetchall():
        if checksum == zlib.crc32(inputs + details + onnx):
            return StoredModel(name, fingerprint, start, end, inputs.decode(), details.decode(), onnx)
    return None


def save_model(store: Store, person: Person, fitted: StoredModel) -> None:
    checksum = zlib.crc32((fitted.inputs + fitted.details).encode() + fitted.onnx)
    _replace(store, "models", person, *msgspec.structs.astuple(fitted), checksum)


def of(store: Store, person: Person) -> dict[str, Result]:
    found = store.rows(Result, "SELECT * FROM results WHERE person_id = ? ORDER BY name", person.id)
    return {result.name: result for result in found}


def save(store: Store, person: Person, name: str, result: object) -> None:
    _replace(store, "results", person, name, time.time(), msgspec.json.encode(result).decode())


def withdraw_outdated(store: Store, person: Person, name: str) -> None:
    query = "DELETE FROM results WHERE person_id = ? AND name = ? AND revision < ?"
    store.change(query, person.id, name, person.due_revision)


def _replace(store: Store, table: str, person: Person, name: str, *values: object) -> None:
    store.change(
        f"""INSERT OR REPLACE INTO {table} SELECT id, ?2, ?3{", ?" * len(values)} FROM people WHERE id = ?1
        AND NOT EXISTS (SELECT 1 FROM {table} WHERE person_id = ?1 AND name = ?2 AND revision > ?3)""",
        *(person.id, name, person.revision, *values),
    )
