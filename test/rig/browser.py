"""Chromium, driven with a mouse and a keyboard over its DevTools protocol."""

import base64
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from websockets.sync.client import ClientConnection, connect

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
PATIENCE = 600
KEY_CODES = {"Tab": 9, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}
SHIFT = 8
# What Chromium answers if the document is replaced during a call.
NAVIGATED = {"Inspected target navigated or closed", "Execution context was destroyed."}


class NavigatedError(Exception):
    pass


def command(profile: Path) -> list[str]:
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    return [str(CHROMIUM), "--headless", "--disable-gpu", *OFFLINE.split(), f"--user-data-dir={profile}", *as_root]


class Page:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._calls = socket, 0
        # Whatever a script of the page has thrown and not caught.
        self.errors: list[str] = []
        self.call("Runtime.enable")
        self.resize(1280, 720)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method: str, **parameters: object) -> Any:
        self._calls += 1
        self._socket.send(json.dumps({"id": self._calls, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != self._calls:
            if message.get("method") == "Runtime.exceptionThrown":
                self.errors.append(json.dumps(message["params"]))
        if message.get("error", {}).get("message") in NAVIGATED:
            raise NavigatedError(message)
        assert "error" not in message, message
        return message["result"]

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def load(self, address: str) -> None:
        """Afresh, even if only the part after `#` differs, and to its end."""
        self.open("about:blank")
        self.wait_for("location.href === 'about:blank'")
        self.open(address)
        self.wait_for("location.href !== 'about:blank' && document.readyState === 'complete'")

    def reload(self) -> None:
        self.value("window.isOld = true")
        self.call("Page.reload")
        self.wait_for("!window.isOld && document.readyState === 'complete'")

    def open(self, address: str) -> None:
        self.call("Page.navigate", url=address)

    def value(self, expression: str) -> Any:
        """None if it throws, or if the page is left meanwhile."""
        try:
            reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        except NavigatedError:
            return None
        return None if "exceptionDetails" in reply else reply["result"].get("value")

    def wait_for(self, expression: str) -> Any:
        deadline = time.monotonic() + PATIENCE
        while not (found := self.value(expression)):
            assert not self.errors, self.errors
            assert time.monotonic() < deadline, f"never {expression}: {self.value('document.body.innerText')}"
            time.sleep(0.05)
        return found

    def texts(self, selector: str) -> list[str]:
        return list(self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => it.textContent)"))

    def shown(self, selector: str) -> list[str]:
        """The text that a person sees of each match that is not hidden."""
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.value(f"{matches}.filter((it) => it.checkVisibility()).map((it) => it.innerText)"))

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        for kind, (x, y) in [
            ("mouseMoved", start),
            ("mousePressed", start),
            ("mouseMoved", end),
            ("mouseReleased", end),
        ]:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, selector: str) -> None:
        """Once it is enabled."""
        x, y = self.wait_for(
            f"""(() => {{
                const it = document.querySelector({json.dumps(selector + ":not(:disabled)")});
                it.scrollIntoView({{ block: "nearest" }});
                const {{ x, y, width, height }} = it.getBoundingClientRect();
                return [x + width / 2, y + height / 2];
            }})()"""
        )
        self.drag((x, y), (x, y))

    def type(self, text: str) -> None:
        self.call("Input.insertText", text=text)

    def press(self, key: str, *, shift: bool = False) -> None:
        code = KEY_CODES.get(key) or ord(key.upper())
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, modifiers=SHIFT * shift)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextmanager
def browser(profile: Path) -> Iterator[Page]:
    started = [*command(profile), "--remote-debugging-port=0", "about:blank"]
    with subprocess.Popen(started, stderr=subprocess.DEVNULL) as process:
        try:
            with connect(_first_page(profile, process), proxy=None, max_size=None, ping_interval=None) as socket:
                yield Page(socket)
        finally:
            process.terminate()


def _first_page(profile: Path, process: subprocess.Popen[bytes]) -> str:
    """Its address. Chromium writes its port and a path into the profile, and then opens it."""
    file = profile / "DevToolsActivePort"
    while process.poll() is None:
        if file.exists() and len(lines := file.read_text().splitlines()) == 2:
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{lines[0]}/json") as reply:
                for target in json.load(reply):
                    if target["type"] == "page":
                        return str(target["webSocketDebuggerUrl"])
        time.sleep(0.05)
    raise RuntimeError("Chromium has ended")
