"""What the benchmark's sections share: running a command, timing it, and printing a table."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
Command = Sequence[str | Path]


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Setup:
    build: Path
    scratch: Path
    programs: list[str]
    vms: list[str]  # none means the section's usual ones
    iterations: int
    runs: int
    kernels: str

    @property
    def mdarun(self) -> Path:
        return self.build / "bin/mdarun"

    @property
    def mdadump(self) -> Path:
        return self.build / "bin/mdadump"

    @property
    def class_path(self) -> str:
        return (self.build / "tools/bench/class-path").read_text()

    def compile_java(self, name: str, source: str) -> Path:
        """Compiles one source file into a folder of its own, and returns the folder."""
        folder = self.scratch / f"{name}-{len(source)}"
        folder.mkdir()
        (folder / f"{name}.java").write_text(source)
        run(["javac", "-J-Xss256m", "--release", "17", folder / f"{name}.java"])
        return folder


def run(command: Command, folder: Path | None = None) -> "subprocess.CompletedProcess[str]":
    result = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        words = shlex.join(map(str, command))
        raise Failure(f"`{words}` ended with status {result.returncode}: {result.stderr.strip()[-300:]}")
    return result


def other_jdks() -> list[Path]:
    return [Path(home) for home in os.environ.get("MDA_TEST_JDKS", "").split(":") if home]


def figure(pattern: str, text: str) -> float:
    match = re.search(pattern, text)
    if not match:
        raise Failure(f"expected /{pattern}/ in: {text[-300:]}")
    return float(match[1])


def wall_ms(command: Command, runs: int) -> float:
    """The best of several runs, with the output thrown away."""
    run(command)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append((time.perf_counter() - start) * 1000)
    return min(times)


def peak_mib(command: Command) -> float:
    # A child of this process would start from the interpreter's own peak, so a small parent does the measuring.
    return figure(r"peak (\d+)", run(["/usr/bin/time", "-f", "peak %M", *command]).stderr) / 1024


def progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\x1b[K{text}", end="\r", file=sys.stderr)


def print_table(title: str, headings: list[str], rows: list[list[str]]) -> None:
    progress("")
    widths = [max(map(len, column)) for column in zip(headings, *rows)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    print(f"\n### {title}\n")
    for first, *rest in (headings, rule, *rows):
        print("|", " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]), "|", flush=True)
