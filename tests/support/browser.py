"""Headless Chromium, driven over its DevTools pipe."""

import base64
import json
import os
import subprocess
import tempfile
from itertools import count

from tests.support.processes import require, wait_until

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe --hide-scrollbars"
)
NO_LOOK_UPS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
PHONE, DESKTOP = 360, 1200


class Browser:
    def __enter__(self):
        command = [require("chromium"), *FLAGS.split(), NO_LOOK_UPS, *["--no-sandbox"] * (os.geteuid() == 0)]
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            [
                "sh",
                "-c",
                'exec "$@" 3<&0 4>&1 >/dev/null',
                "-",
                *command,
                f"--user-data-dir={self.profile.name}",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.numbers, self.unread, self.events, self.session = count(1), b"", [], {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def call(self, method, **params):
        request = {"id": next(self.numbers), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self._next_message()).get("id") != request["id"]:
            self.events.append(message)
        return message.get("result", {})  # an error while one page replaces another is no result

    def _next_message(self):
        while b"\0" not in self.unread:
            block = self.process.stdout.read1(1 << 20)
            assert block, "Chromium has gone"
            self.unread += block
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def open(self, url, width=DESKTOP, scheme="light"):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.run("window.left = true")
        self.events.clear()
        self.call("Page.navigate", url=url)
        wait_until(lambda: self.run("!window.left && document.readyState == 'complete'"))

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, userGesture=True)
        return answer.get("result", {}).get("value")

    def text(self, selector="body"):
        return self.run(f"document.querySelector({selector!r})?.innerText") or ""

    def click(self, selector):
        self.run(f"document.querySelector({selector!r}).click()")

    def choose_files(self, selector, *paths):
        field = self.call("Runtime.evaluate", expression=f"document.querySelector({selector!r})")["result"]
        self.call("DOM.setFileInputFiles", objectId=field["objectId"], files=list(map(str, paths)))

    def seen(self, *methods):
        """Since the last `open`."""
        self.run("0")
        return [event["params"] for event in self.events if event.get("method") in methods]

    def complaints(self):
        """Failed loads, breaches of the security policy, script errors and dialogs."""
        return self.seen("Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening")

    def screenshot(self, height=None):
        width, whole = self.run("[innerWidth, document.documentElement.scrollHeight]")
        clip = {"x": 0, "y": 0, "width": width, "height": height or whole, "scale": 1}
        return base64.b64decode(
            self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"]
        )

    def pdf(self, paper=(8.27, 11.69)):
        return base64.b64decode(
            self.call("Page.printToPDF", paperWidth=paper[0], paperHeight=paper[1])["data"]
        )
