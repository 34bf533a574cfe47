"""`cardiod import` of 19,000 small monitoring files, beside fitdecode only decoding them. In CPU time.

The files are ten real ones, moved day by day. fitdecode is timed on every 19th, which covers all ten alike.
"""

import io
import os
import struct
import sys
import tempfile
import time
import warnings
from pathlib import Path

import fitdecode
from fastcrc import crc16

from tests.benchmarks.commands import measure

DAYS = int(sys.argv[1]) // 10 if sys.argv[1:] else 1900
TIMES = {"timestamp": "I", "local_timestamp": "I", "time_created": "I", "timestamp_16": "H"}


def time_fields(data):
    """Where the file holds times, and in which form."""
    for frame in fitdecode.FitReader(io.BytesIO(data), keep_raw_chunks=True):
        if isinstance(frame, fitdecode.FitDataMessage):
            place = frame.chunk.offset + 1
            for field in frame.def_mesg.field_defs:
                if code := TIMES.get("timestamp" if field.def_num == 253 else field.name):
                    yield place, frame.def_mesg.endian + code
                place += field.size


def write_files(folder):
    for path in sorted(Path(os.environ["CARDIOD_REFERENCE_DATA"]).glob("fit/monitoring/*.fit")):
        data = bytearray(path.read_bytes())
        fields = [(place, code, *struct.unpack_from(code, data, place)) for place, code in time_fields(data)]
        for day in range(DAYS):
            for place, code, value in fields:
                struct.pack_into(code, data, place, (value + day * 86400) % 256 ** struct.calcsize(code))
            data[-2:] = crc16.arc(bytes(data[:-2])).to_bytes(2, "little")
            (folder / f"{day:04}_{path.name}").write_bytes(data)


def peer_seconds(paths):
    sample = [path.read_bytes() for path in paths[::19]]
    began = time.process_time()
    for data in sample:
        for _ in fitdecode.FitReader(io.BytesIO(data)):
            pass
    return (time.process_time() - began) * sum(path.stat().st_size for path in paths) / sum(map(len, sample))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "MONITOR")).mkdir()
        write_files(folder)
        first = measure(scratch, "cardiod", "import", folder)
        for path in (paths := sorted(folder.iterdir())):
            path.touch()
        again, peer = measure(scratch, "cardiod", "import", folder), peer_seconds(paths)
    print(first.output + again.output, end="")
    print(f"fitdecode, decoding only  {peer:6.1f} s")
    print(f"first import              {first.cpu_s:6.1f} s  {peer / first.cpu_s:.1f} times as fast")
    print(f"again, with new dates     {again.cpu_s:6.1f} s  {first.cpu_s / again.cpu_s:.1f} times the first")
