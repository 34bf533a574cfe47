import json
from datetime import UTC, datetime

from agent.store import pressure, sources
from drivers.readings import Pressure, Rank
from tests.support.pages import MARKUP

LOINC, UCUM = "http://loinc.org", "http://unitsofmeasure.org"
CATEGORY = "http://terminology.hl7.org/CodeSystem/observation-category"


def bundle(cli, kind):
    """Its patient and observations, once they meet what the vital-signs profiles ask of all."""
    found = json.loads(cli("export", kind, "--format", "fhir").stdout)
    assert (found["resourceType"], found["type"]) == ("Bundle", "collection")
    urls = [entry["fullUrl"] for entry in found["entry"]]
    patient, *observations = resources = [entry["resource"] for entry in found["entry"]]
    assert urls == list(dict.fromkeys(f"urn:uuid:{each['id']}" for each in resources))
    for each in observations:
        assert (each["resourceType"], each["status"]) == ("Observation", "final")
        assert each["subject"] == {"reference": urls[0]}
        assert code(each["category"][0]) == (CATEGORY, "vital-signs")
        assert datetime.fromisoformat(each["effectiveDateTime"]).tzinfo
    return patient, observations


def code(concept):
    return concept["coding"][0]["system"], concept["coding"][0]["code"]


def measured(part):
    return *code(part["code"]), *(part["valueQuantity"][key] for key in ("value", "system", "code"))


def test_a_reading_is_a_panel_and_a_pulse(cli, store):
    cli("person", "add", MARKUP, "--born", "1960-02-29", "--sex", "male")
    cli("bp", "add", 128, 82, 64, "--at", "2025-07-01T07:30")
    cli("bp", "add", 131, 85, "--at", "2025-12-01T07:30")
    source = sources.source(store, 1, "cuff", Rank.DEVICE)
    pressure.add(store, source, 1, Pressure(time=None, systolic=150, diastolic=90), UTC)

    patient, (panel, pulse, without_pulse) = first = bundle(cli, "blood-pressure")
    assert (patient["name"], patient["gender"], patient["birthDate"]) == (
        [{"text": MARKUP}],
        "male",
        "1960-02-29",
    )
    assert (code(panel["code"]), "valueQuantity" in panel) == ((LOINC, "85354-9"), False)
    assert list(map(measured, panel["component"])) == [
        (LOINC, "8480-6", 128, UCUM, "mm[Hg]"),
        (LOINC, "8462-4", 82, UCUM, "mm[Hg]"),
    ]
    assert measured(pulse) == (LOINC, "8867-4", 64, UCUM, "/min")
    assert panel["effectiveDateTime"] == pulse["effectiveDateTime"] == "2025-07-01T07:30:00+02:00"
    assert without_pulse["effectiveDateTime"] == "2025-12-01T07:30:00+01:00"
    assert bundle(cli, "blood-pressure") == first
    assert "1 reading(s) without a trusted time" in cli("export", "blood-pressure", "--format", "fhir").stderr


def test_heart_rate_and_what_has_no_fhir_form(tmp_path, cli):
    patient, observations = bundle(cli, "heart-rate")
    assert (set(patient), observations) == ({"resourceType", "id", "name"}, [])
    (tmp_path / "hr.csv").write_text("time,bpm\n2025-03-01T07:30:00+01:00,61\n2025-03-01T07:30:01+01:00,62\n")
    cli("import", tmp_path / "hr.csv")
    assert [measured(each)[1:3] for each in bundle(cli, "heart-rate")[1]] == [("8867-4", 61), ("8867-4", 62)]
    assert "blood-pressure and heart-rate" in cli("export", "rr", "--format", "fhir", status=2).stderr
