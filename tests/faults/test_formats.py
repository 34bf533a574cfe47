"""What each format version stored opens whole in the present code."""

import json
import lzma

import pytest

from agent.analysis.catalogue import refresh
from agent.settings import load_settings
from agent.store import people, results
from agent.store.database import Store
from models.onnx_model import Model
from tests.support.faults import assert_sound
from tests.support.format_fixture import FORMATS, counts, shown

VERSIONS = sorted(path.name.partition(".")[0] for path in FORMATS.glob("*.db.xz"))


@pytest.fixture(params=VERSIONS)
def expected(request, tmp_path, monkeypatch):
    """Puts that version's database in the data folder."""
    monkeypatch.delenv("CARDIOD_MQTT_NODE")
    database, record = (
        lzma.decompress((FORMATS / f"{request.param}.{kind}.xz").read_bytes()) for kind in ("db", "json")
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data/cardiod.db").write_bytes(database)
    return json.loads(record)


def as_far_as(found, known):
    """Later versions may show more keys."""
    if isinstance(found, dict) and isinstance(known, dict):
        return {key: as_far_as(found[key], known[key]) for key in known if key in found}
    if isinstance(found, list) and isinstance(known, list) and len(found) == len(known):
        return [as_far_as(*pair) for pair in zip(found, known, strict=True)]
    return found


def test_there_is_a_first_format():
    assert "1" in VERSIONS


def test_all_of_it_is_still_there(cli, expected, store):
    assert_sound(store)
    assert as_far_as(counts(store), expected["rows"]) == expected["rows"]
    assert as_far_as(shown(cli), expected["shown"]) == expected["shown"]


def test_its_models_load_and_its_results_can_be_computed_again(expected, store):
    for person_id, name in store.execute("SELECT person_id, name FROM models").fetchall():
        assert Model(results.model(store, people.by_id(store, person_id), name).onnx).inputs
    assert [refresh(store, load_settings(), person) for person in people.everyone(store)] == [[], []]


def test_it_ends_up_with_the_schema_of_a_new_database(tmp_path, expected, store):
    """If this fails after a release, write a migration. Before the first, write the fixture again."""

    def shape(of):
        names = sorted(name for (name,) in of.execute("SELECT name FROM sqlite_schema"))
        return {name: of.execute("SELECT * FROM pragma_table_info(?)", name).fetchall() for name in names}

    with Store(tmp_path / "new") as new:
        assert shape(store) == shape(new)
