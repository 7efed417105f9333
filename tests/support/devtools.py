"""Drives headless Chromium over its DevTools pipe. Every step waits for an answer, never a time."""

import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager

from tests.support.requirements import unavailable

PATIENCE = 120  # seconds; only a failing test waits this long
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-sandbox --remote-debugging-pipe"
)


@contextmanager
def open_page(path):
    """Yields a `Tab` that has loaded a local file, and may use the clipboard."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("Chromium is not installed")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads commands from descriptor 3, and answers on 4.
        redirected = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [*redirected, chromium, *_FLAGS.split(), f"--user-data-dir={profile}"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen(command, **pipes, start_new_session=True) as process:
            try:
                yield Tab(process, path.as_uri())
            finally:
                os.killpg(process.pid, signal.SIGKILL)


class Tab:
    def __init__(self, process, url):
        self._process, self._unread, self._last_id, self._session = process, b"", 0, {}
        self._events = []
        permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
        self.send("Browser.grantPermissions", permissions=permissions)
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Log", "Runtime"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        self.send("Page.setLifecycleEventsEnabled", enabled=True)
        loader = self.send("Page.navigate", url=url)["loaderId"]
        while not any(
            (event.get("name"), event.get("loaderId")) == ("load", loader)
            for event in self._seen("Page.lifecycleEvent")
        ):
            self._receive()

    @property
    def complaints(self):
        """Uncaught errors, and what the browser logged, such as a breach of the page's policy."""
        return [*self._seen("Log.entryAdded"), *self._seen("Runtime.exceptionThrown")]

    def evaluate(self, script):
        """The value of a script or of its promise. It runs as if in answer to a click."""
        options = {"awaitPromise": True, "returnByValue": True, "userGesture": True}
        answer = self.send("Runtime.evaluate", expression=script, **options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def send(self, method, **parameters):
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def _seen(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium hangs"
            data = self._process.stdout.read(1 << 16)
            assert data, "Chromium has ended"
            self._unread += data
        text, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(text))
        return self._events[-1]
