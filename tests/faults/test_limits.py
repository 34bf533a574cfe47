"""Files that would take all memory or time are refused under a cap on both."""

import gzip
import io
import json
import resource
import subprocess
import zipfile

import openpyxl
import pytest

from tests.support.files import zipped
from tests.support.processes import CARDIOD

MEMORY, CPU_S = 1 << 30, 30
OFFICE = "urn:schemas-microsoft-com:office:spreadsheet"


def gzip_within_gzip():
    return gzip.compress(gzip.compress(b"time,systolic,diastolic\n" + b"\n" * (1 << 24)) * 256) * 8  # 32 GiB


def zip_of_one_member_many_times():
    inner = zipped({f"{number}.csv": b"0" * (1 << 24) for number in range(2)})
    return zipped({f"{number}.zip": inner for number in range(200)})


def deep_zip():
    data = b"1"
    for _ in range(200):
        data = zipped({"inner.zip": data})
    return data


def deep_json():
    return b'[{"bloodPressure": {"a": ' + b"[" * 200_000 + b"]" * 200_000 + b"}}]"


def xml_entities():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    record = '<Record type="HKQuantityTypeIdentifierStepCount" value="&e10;"/>'
    return (
        f'<!DOCTYPE HealthData [<!ENTITY e0 "1">{entities}]>\n<HealthData>\n{record}\n</HealthData>'.encode()
    )


def workbook_with_a_far_cell():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["Z1048576"] = "Date", 1
    book.save(file)
    return file.getvalue()


def workbook_that_hides_its_far_cell():
    with zipfile.ZipFile(io.BytesIO(workbook_with_a_far_cell())) as book:
        return zipped({name: book.read(name).replace(b"A1:Z1048576", b"A1:A1") for name in book.namelist()})


def spreadsheet_xml_with_a_far_cell():
    cell = '<Row ss:Index="2000000000"><Cell ss:Index="2000000000"><Data>VO2</Data></Cell></Row>'
    sheet = f"<Worksheet><Table>{cell}</Table></Worksheet>"
    return f'<?xml version="1.0"?><Workbook xmlns="{OFFICE}" xmlns:ss="{OFFICE}">{sheet}</Workbook>'.encode()


def table_of_a_million_columns():
    return b"," * 1_000_000 + b"\n" + b"1\n" * 100_000


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))


@pytest.mark.parametrize(
    "make",
    [
        gzip_within_gzip,
        zip_of_one_member_many_times,
        deep_zip,
        deep_json,
        xml_entities,
        workbook_with_a_far_cell,
        workbook_that_hides_its_far_cell,
        spreadsheet_xml_with_a_far_cell,
        table_of_a_million_columns,
    ],
)
def test_it_is_refused_with_a_reason(tmp_path, make):
    (tmp_path / "file").write_bytes(make())
    command = [CARDIOD, "import", tmp_path / "file", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert (done.returncode in (0, 1), "Traceback" in done.stderr) == (True, False), done.stderr[-2000:]
    summary = json.loads(done.stdout)
    assert summary["imported"] == 0
    assert summary["refused"] or summary["warnings"]
