"""Blood pressure and heart rate as a FHIR R4 bundle of vital signs."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO

import msgspec

from agent.export import TABLES
from agent.store import pressure
from agent.store.database import Store
from agent.store.people import Person

Resource = dict[str, Any]
KINDS = ("blood-pressure", "heart-rate")
PANEL = "85354-9", "Blood pressure panel with all children optional"
SYSTOLIC, DIASTOLIC = ("8480-6", "Systolic blood pressure"), ("8462-4", "Diastolic blood pressure")
HEART_RATE = "8867-4", "Heart rate"
MMHG, PER_MINUTE = ("mm[Hg]", "mmHg"), ("/min", "beats/minute")
VITAL_SIGNS = {
    "system": "http://terminology.hl7.org/CodeSystem/observation-category",
    "code": "vital-signs",
    "display": "Vital Signs",
}


def write_bundle(store: Store, person: Person, kind: str, out: BinaryIO) -> None:
    """Written as it is read. The same data gives the same ids, so a receiver can tell what it has."""
    installation = store.recall("fhir") or store.remember("fhir", str(uuid.uuid4()))
    patient = uuid.uuid5(uuid.UUID(installation), str(person.id))
    now = datetime.now(UTC).isoformat(timespec="seconds")
    out.write(f'{{"resourceType":"Bundle","type":"collection","timestamp":"{now}","entry":[\n'.encode())
    out.write(_entry(patient, _patient(person)))
    observations = _pressures if kind == "blood-pressure" else _heart_rates
    for key, observation in observations(store, person):
        observation["subject"] = {"reference": patient.urn}
        out.write(b",\n" + _entry(uuid.uuid5(patient, key), observation))
    out.write(b"\n]}\n")


def _entry(identity: uuid.UUID, resource: Resource) -> bytes:
    return msgspec.json.encode({"fullUrl": identity.urn, "resource": resource | {"id": identity}})


def _patient(person: Person) -> Resource:
    details = {"name": [{"text": person.name}], "gender": person.sex, "birthDate": person.born}
    return {"resourceType": "Patient"} | {key: value for key, value in details.items() if value}


def _pressures(store: Store, person: Person) -> Iterator[tuple[str, Resource]]:
    """A vital sign needs a time, so readings without a trusted one are left out."""
    for reading in pressure.timed_readings(store, person.id):
        panel = _observation("bp", PANEL, reading.time)
        panel["component"] = [
            {"code": _loinc(code), "valueQuantity": _quantity(value, MMHG)}
            for code, value in ((SYSTOLIC, reading.systolic), (DIASTOLIC, reading.diastolic))
        ]
        if reading.flags:
            panel["note"] = [{"text": f"The cuff flagged: {reading.flags}."}]
        yield reading.id, panel
        if reading.pulse:
            yield f"{reading.id} pulse", _heart_rate(reading.time, reading.pulse)


def _heart_rates(store: Store, person: Person) -> Iterator[tuple[str, Resource]]:
    for time, bpm in TABLES["heart-rate"].rows(store, person.id):
        yield str(time), _heart_rate(time, bpm)


def _heart_rate(time: object, bpm: object) -> Resource:
    return _observation("heartrate", HEART_RATE, time) | {"valueQuantity": _quantity(bpm, PER_MINUTE)}


def _observation(profile: str, code: tuple[str, str], time: object) -> Resource:
    return {
        "resourceType": "Observation",
        "meta": {"profile": [f"http://hl7.org/fhir/StructureDefinition/{profile}"]},
        "status": "final",
        "category": [{"coding": [VITAL_SIGNS]}],
        "code": _loinc(code),
        "effectiveDateTime": time,
    }


def _loinc(code: tuple[str, str]) -> Resource:
    return {"coding": [{"system": "http://loinc.org", "code": code[0], "display": code[1]}]}


def _quantity(value: object, unit: tuple[str, str]) -> Resource:
    return {"value": value, "unit": unit[1], "system": "http://unitsofmeasure.org", "code": unit[0]}
