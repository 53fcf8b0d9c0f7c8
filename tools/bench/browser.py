"""Times a page in Chromium by the CPU time of the page's own thread, which other work on the machine leaves alone."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--window-size=1400,900", "--remote-debugging-pipe"]
DRAWN = "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"


def opening_ms(page: Path) -> float:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        flags = [*FLAGS, f"--user-data-dir={folder}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # The DevTools protocol uses descriptors 3 and 4, and ends each message with a zero byte.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
            session: dict[str, str] = {}

            def wait_for(key: str, value: object) -> Any:
                while True:
                    text = b"".join(iter(lambda: (browser.stdout and browser.stdout.read(1).strip(b"\0")) or b"", b""))
                    if (message := json.loads(text)).get(key) == value:
                        return message.get("result")

            def ask(method: str, **parameters: object) -> Any:
                assert browser.stdin
                browser.stdin.write(json.dumps({"id": 1, "method": method, "params": parameters, **session}).encode())
                browser.stdin.write(b"\0")
                browser.stdin.flush()
                return wait_for("id", 1)

            target = ask("Target.createTarget", url="about:blank")
            session.update(ask("Target.attachToTarget", flatten=True, **target))
            ask("Page.enable")
            ask("Performance.enable", timeDomain="threadTicks")
            ask("Page.navigate", url=page.as_uri())
            wait_for("method", "Page.loadEventFired")
            ask("Runtime.evaluate", expression=DRAWN, awaitPromise=True)
            metrics = {each["name"]: each["value"] for each in ask("Performance.getMetrics")["metrics"]}
            browser.terminate()
    return float(metrics["ThreadTime"]) * 1000
