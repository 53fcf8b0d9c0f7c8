#!/usr/bin/env python3
"""Runs Debian's Java applications on java and in both tiers of mdarun, and prints a table of results and times.

A run is right if its status, its output and the files that it writes are java's. Install the applications first, with
`tools/install-packages.sh applications`.
"""

import argparse
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from application_jobs import JOBS, Job
from measure import HERE, Command, Failure, figure, print_table, progress, run

TIERS = ("baseline", "tiered")
LONGEST_RUN_SECONDS = 300
COMPILERS = {".java": ["javac", "--release", "17", "-proc:none"], ".scala": ["scalac"]}


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes
    files: dict[Path, bytes]
    errors: str = field(compare=False)
    seconds: float = field(compare=False)

    def difference(self, expected: "Outcome") -> str:
        if self.status != expected.status:
            return f"status {self.status}: {self.errors.strip()[-1500:]}"
        changed = {str(path) for path, _ in self.files.items() ^ expected.files.items()}
        return f"other output: {self.output[-300:]!r}" if self.output != expected.output else f"other files: {changed}"


class Workshop:
    def __init__(self, build: Path, java_home: Path, scratch: Path) -> None:
        self.mdadump, self.java_home, self.scratch = build / "bin/mdadump", java_home, scratch
        self.mdarun: Command = [build / "bin/mdarun", "--java-home", java_home]
        self.inputs = scratch / "inputs"
        shutil.copytree(HERE / "applications/inputs", self.inputs)
        shutil.copytree(HERE.parents[1] / "tests/programs", self.inputs / "sources", ignore=self.other_programs)
        (self.inputs / "scratch").mkdir()
        (self.inputs / "catalog.xml").write_text(self.catalog())

    @staticmethod
    def other_programs(_: str, names: list[str]) -> list[str]:
        return [name for name in names if not any(f"sources/{name}" in job.words.split() for job in JOBS)]

    @staticmethod
    def catalog() -> str:
        chance = random.Random(1)
        words = ["".join(chance.choices("abcdefgh", k=chance.randint(2, 7))) for _ in range(3000)]
        rows = (
            f'<item city="city{n % 23}" price="{n * 37 % 9973}">{" ".join(chance.choices(words, k=9))}</item>\n'
            for n in range(8000)
        )
        return f"<catalog>\n{''.join(rows)}</catalog>\n"

    def class_path(self, job: Job) -> str:
        jars = [name if name.startswith("/") else f"/usr/share/java/{name}.jar" for name in job.jars.split()]
        for jar in jars:
            if not Path(jar.rstrip("*")).exists():
                raise Failure(f"{jar} is missing: run `tools/install-packages.sh applications`")
        return ":".join([str(self.scratch / "drivers.jar"), *jars])

    def compile_drivers(self, jobs: list[Job]) -> None:
        words = {word for job in jobs for word in job.words.split()}
        sources = [source for source in (HERE / "applications/drivers").iterdir() if source.stem in words]
        classes = self.scratch / "classes"
        classes.mkdir()
        for suffix, compiler in COMPILERS.items():
            if own := [source for source in sources if source.suffix == suffix]:
                run([*compiler, "-cp", ":".join(map(self.class_path, jobs)), "-d", classes, *own])
        run(["jar", "cf", self.scratch / "drivers.jar", "-C", classes, "."])  # an AOT cache takes no folders

    def run(self, job: Job, vm: Command) -> Outcome:
        folder = self.scratch / "work"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.inputs, folder)
        command = [*vm, "-Djava.awt.headless=true", "-cp", self.class_path(job), *job.words.split()]
        environment = {**os.environ, "LC_ALL": "C.UTF-8"}
        start = time.perf_counter()
        result = subprocess.run(
            command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=LONGEST_RUN_SECONDS
        )
        seconds = time.perf_counter() - start
        shutil.rmtree(folder / "scratch")
        files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        output = re.sub(job.varies.encode(), b"", result.stdout)
        return Outcome(result.returncode, output, files, result.stderr.decode(errors="replace"), seconds)

    def on_mdarun(self, job: Job, *options: str) -> Outcome:
        return self.run(job, [*self.mdarun, "--profile", self.scratch / "run.mda", *options])

    def counts(self, job: Job, *options: str) -> set[str]:
        """Hot code allocates less, so the heap is one that never needs collecting: weak caches would tell."""
        self.on_mdarun(job, "--tier", "baseline", "-Xms2g", "-Xmx2g", "-Xbatch", *options)
        shown = run([self.mdadump, "show", self.scratch / "run.mda", "--format", "json"]).stdout
        methods = json.loads(shown, object_hook=lambda item: {**item, "compiled": None})["methods"]
        if any((method["class"], method["name"]) == ("java.lang.Thread", "start") for method in methods):
            # Threads race in the JDK's code, even if the only other one is a shutdown hook.
            methods = [method for method in methods if not method["class"].startswith(("java.", "jdk.", "sun."))]
        keys = ("class", "name", "descriptor", "invocations", "backedges", "records")
        return {json.dumps([method[key] for key in keys]) for method in methods}


def check(workshop: Workshop, job: Job, with_counts: bool) -> tuple[list[str], list[float]]:
    """Returns what went wrong, and the seconds on java and in each tier."""
    expected = workshop.run(job, [workshop.java_home / "bin/java"])
    if expected.status != 0:
        return [f"java ended with status {expected.status}: {expected.errors.strip()[-1500:]}"], []
    outcomes = {tier: workshop.on_mdarun(job, "--tier", tier) for tier in TIERS}
    faults = [f"{tier}: {outcome.difference(expected)}" for tier, outcome in outcomes.items() if outcome != expected]
    if with_counts and job.repeats and (other := workshop.counts(job) ^ workshop.counts(job, "--probes", "plain")):
        faults.append(f"{len(other)} profiles differ from those of --probes plain, as {min(other)[:200]}")
    return faults, [outcome.seconds for outcome in (expected, *outcomes.values())]


def median_seconds(workshop: Workshop, job: Job, first: list[float], runs: int) -> list[float]:
    """On java and in each tier. They take turns at going first, since a run pays for memory that the last one freed."""
    timings: list[Callable[[], Outcome]] = [partial(workshop.run, job, [workshop.java_home / "bin/java"])]
    timings += [partial(workshop.on_mdarun, job, "--tier", tier) for tier in TIERS]
    seconds = [[each] for each in first]
    for turn in range(1, runs):
        for place in range(len(timings)):
            vm = (turn - place) % len(timings) if turn % 2 else (turn + place) % len(timings)
            seconds[vm].append(timings[vm]().seconds)
    return [median(each) for each in seconds]


def serve_while_watched(workshop: Workshop, jetty: Job) -> str:
    """Jetty answers wrk on mdarun while mdadump reads it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    command = [*workshop.mdarun, "--tier", "baseline", "-cp", workshop.class_path(jetty), jetty.words, str(address[1])]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            if server.stderr is None or not any("Started @" in line for line in server.stderr):
                raise Failure("Jetty did not start")
            with ThreadPoolExecutor() as pool:
                load = pool.submit(run, ["wrk", "-t1", "-c8", "-d3s", "http://{}:{}/items?n=1".format(*address)])
                watched = run([workshop.mdadump, "watch", str(server.pid), "--interval", "1", "--count", "2"])
        finally:
            server.terminate()
    report = load.result().stdout
    if re.search("Non-2xx|Socket errors", report) or "org.eclipse.jetty." not in watched.stdout:
        raise Failure(f"Jetty under wrk: {report}{watched.stdout}")
    return f"Jetty answered {figure(r'Requests/sec: +([0-9.]+)', report):,.0f} requests a second while mdadump watched."


def add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these applications")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", help="the build folder")
    parser.add_argument("--java-home", type=Path, default=Path(shutil.which("javac") or "/").resolve().parent.parent)


def chosen_jobs(parser: argparse.ArgumentParser, options: argparse.Namespace, jobs: list[Job]) -> list[Job]:
    for name in set(options.names) - {job.name for job in jobs}:
        parser.error(f"no application named {name}; choose from {'; '.join(job.name for job in jobs)}")
    return [job for job in jobs if job.name in (options.names or [job.name])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="only a few, which between them need the most of a JVM")
    parser.add_argument("--counts", action="store_true", help="compare the counts of those that repeat, too")
    parser.add_argument("--runs", type=int, default=3, help="of each job, whose median counts; 1 with --quick")
    add_common_options(parser)
    options = parser.parse_args()
    jobs = [job for job in chosen_jobs(parser, options, JOBS) if job.is_quick or not options.quick]

    rows, shares = [], []
    with tempfile.TemporaryDirectory(prefix="mda-applications-") as scratch:
        workshop = Workshop(options.build.resolve(), options.java_home, Path(scratch))
        workshop.compile_drivers(jobs)
        for job in jobs:
            progress(job.name)
            faults, seconds = check(workshop, job, options.counts)
            for fault in faults:
                print(f"{job.name}: {fault}", file=sys.stderr, flush=True)
            if faults:
                rows.append([job.name, "WRONG", "", "", ""])
                continue
            seconds = median_seconds(workshop, job, seconds, 1 if options.quick else options.runs)
            shares.append([ours / seconds[0] for ours in seconds[1:]])
            verdict = "right, with exact counts" if options.counts and job.repeats else "right"
            rows.append([job.name, verdict, f"{seconds[0]:.2f}", *(f"{share:.2f}" for share in shares[-1])])
        served = [serve_while_watched(workshop, job) for job in jobs if job.name == "Jetty"]
    if shares:
        rows.append(["**Geometric mean**", "", "", *(f"{geometric_mean(column):.2f}" for column in zip(*shares))])
    headings = ["Application", "Result", "java seconds", *TIERS]
    print_table("Applications: wall time over java's, with the snapshot written (below 1 is faster)", headings, rows)
    print("", *served, sep="\n")
    return 0 if len(shares) == len(jobs) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"applications.py: {error}")
