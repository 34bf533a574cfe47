"""A coverage-guided run over one parser. Needs `pip install atheris`.

python -m tests.benchmarks.fuzz {ble,omron,rr_text,exercise_test,fit,table} [SECONDS]

Run it again after a finding, which it leaves as `crash-…` in the current folder.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["drivers"]):
    import drivers.exports.sheets  # noqa: F401 - what is imported later is not instrumented
    from drivers import formats
    from drivers.readings import Unreadable
    from tests.support import parsers


def table(data):
    with suppress(Unreadable):
        for recording in formats.read(data, formats.ReadOptions(parsers.ZONE)):
            assert all(each.plausible for each in recording.pressures)
            for series in recording.series.values():
                parsers.assert_storable(series)


def main():
    from tests.drivers.exports.test_mangled import SAMPLES

    targets = parsers.PARSERS | {table: [data for data in SAMPLES.values() if len(data) < 4096]}
    parse = {each.__name__: each for each in targets}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(targets[parse]):
            Path(corpus, str(number)).write_bytes(sample)
        limits = [f"-max_total_time={(sys.argv[2:] or [60])[0]}", "-timeout=20", "-rss_limit_mb=1024"]
        atheris.Setup([sys.argv[0], corpus, "-seed=1", "-max_len=4096", *limits], parse)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
