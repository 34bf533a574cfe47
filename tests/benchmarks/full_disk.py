"""The daemon on a real file system that fills up, also across a restart. It fills FOLDER's to the last byte.

sudo mount -t tmpfs -o size=16m tmpfs FOLDER && python -m tests.benchmarks.full_disk FOLDER
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from simulators.cuffs import SendOnceCuff
from tests.support.faults import assert_whole
from tests.support.household import household, opened
from tests.support.processes import CARDIOD, Daemon, Subscriber

LARGEST_DISK = 256 << 20


def command(*arguments):
    done = subprocess.run([CARDIOD, *arguments], capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    print(f"cardiod {arguments[0]}: {done.returncode}, {(done.stderr or done.stdout).splitlines()[-1]}")
    return done.returncode


def fill(path):
    with path.open("ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(4096))


def main():
    disk = Path(sys.argv[1])
    assert shutil.disk_usage(disk).total <= LARGEST_DISK, "this is no small file system of its own"
    with (
        household() as (broker, bluez),
        Subscriber(broker) as subscriber,
        Daemon(broker.folder / "log") as daemon,
    ):
        os.environ["CARDIOD_DATA_DIR"] = str(disk / "data")
        command("pair", (cuff := bluez.add(SendOnceCuff())).address)
        daemon.start()
        subscriber.wait("me/recovery")
        measured = []
        for restart in (False, True):
            fill(disk / "filler")
            if restart:
                assert daemon.stop() == 0
                fill(disk / "filler")  # closing the database has made room
                daemon.start()
            measured.append((121 + restart, 71))
            cuff.measure(*measured[-1])
            time.sleep(8)
            print(
                f"full, {'restarted' if restart else 'running'}: the cuff keeps {len(cuff.memory)} reading(s)"
            )
            command("status")
            if command("bp", "add", "150", "95") == 0:
                sys.exit("the disk was not full")
            (disk / "filler").unlink()
            if daemon.process.poll() is not None:
                print(f"the daemon had ended with {daemon.process.returncode}")
                daemon.start()  # as systemd does
            subscriber.wait("me/reading", len(measured))
        with opened() as store:
            assert_whole(store, 1, measured, subscriber.on("me/reading"))
        print("each reading was stored once and delivered")


if __name__ == "__main__":
    main()
