"""Fitted models and their results. Neither replaces one of a later revision, or outlives its person."""

import time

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
    query = "SELECT * FROM models WHERE person_id = ? AND name = ?"
    return next(iter(store.rows(StoredModel, query, person.id, name)), None)


def save_model(store: Store, person: Person, fitted: StoredModel) -> None:
    _replace(store, "models", person, *msgspec.structs.astuple(fitted))


def of(store: Store, person: Person) -> dict[str, Result]:
    found = store.rows(Result, "SELECT * FROM results WHERE person_id = ? ORDER BY name", person.id)
    return {result.name: result for result in found}


def save(store: Store, person: Person, name: str, result: object) -> None:
    _replace(store, "results", person, name, time.time(), msgspec.json.encode(result).decode())


def _replace(store: Store, table: str, person: Person, name: str, *values: object) -> None:
    store.change(
        f"""INSERT OR REPLACE INTO {table} SELECT id, ?2, ?3{", ?" * len(values)} FROM people WHERE id = ?1
        AND NOT EXISTS (SELECT 1 FROM {table} WHERE person_id = ?1 AND name = ?2 AND revision > ?3)""",
        *(person.id, name, person.revision, *values),
    )
