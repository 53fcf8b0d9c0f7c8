#!/usr/bin/env python3
"""Repeats the work of Debian's applications in one process: their steady speed beside C2, and how soon they reach it.

Install the applications first, with `tools/install-packages.sh applications`.
A JDK 25 in MDA_TEST_JDKS adds its AOT cache.
"""

import argparse
import re
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from statistics import geometric_mean, median

from application_jobs import REPEATED_JOBS, Job
from applications import TIERS, Workshop, add_common_options, chosen_jobs
from measure import Command, Failure, print_table, progress
from running import java_25

TRAINED = ("javac", "H2")
WINDOW = 5  # calls, whose median is the speed at that moment


@dataclass(frozen=True)
class Calls:
    output: bytes
    ends: list[float]  # seconds since the process began
    milliseconds: list[float]

    @property
    def steady(self) -> float:
        return median(self.milliseconds[-len(self.milliseconds) // 4 :])

    def seconds_until(self, steady: float) -> float:
        """Until it runs at 90% of that speed, or else until its end."""
        speeds = ((end, median(self.milliseconds[at : at + WINDOW])) for at, end in enumerate(self.ends))
        return next((end for end, milliseconds in speeds if 0.9 * milliseconds <= steady), self.ends[-1])


def best_of(runs: list[Calls]) -> Calls:
    """Each call at its quickest, since the machine's speed varies by as much as the 10% that is looked for."""
    milliseconds = [min(call) for call in zip(*(run.milliseconds for run in runs))]
    start = min(run.ends[0] - run.milliseconds[0] / 1000 for run in runs)
    return Calls(runs[0].output, [start + total / 1000 for total in accumulate(milliseconds)], milliseconds)


def repeat(workshop: Workshop, job: Job, vm: Command) -> Calls:
    progress(f"{job.name} on {Path(vm[0]).name}")
    outcome = workshop.run(job, [*vm, "-Xmx1g"])
    start = time.time() - outcome.seconds
    calls = re.findall(r"ended (\d+) took (\d+)", outcome.errors)
    if outcome.status != 0:
        raise Failure(f"{job.name} ended with status {outcome.status}: {outcome.errors[-1500:]}")
    return Calls(outcome.output, [int(end) / 1e6 - start for end, _ in calls], [int(took) / 1e3 for _, took in calls])


def warm_up_row(workshop: Workshop, job: Job, training: Path, runs: int) -> list[str]:
    vms: list[Command] = [workshop.mdarun, [*workshop.mdarun, "--profile-in", training]]
    if launcher := java_25():
        cache = workshop.scratch / "app.aot"
        repeat(workshop, job, [launcher, "-XX:+UseSerialGC", f"-XX:AOTCacheOutput={cache}"])
        vms.append([launcher, "-XX:+UseSerialGC", f"-XX:AOTCache={cache}"])
    turns = [[repeat(workshop, job, vm) for vm in vms] for _ in range(runs)]
    untrained, trained, *cached = (best_of(list(each)) for each in zip(*turns))
    cells = [f"{calls.seconds_until(untrained.steady):.2f}" for calls in (untrained, trained)]
    cells += [f"{trained.steady:.1f}", "", ""]
    for calls in cached:
        cells[-2:] = f"{calls.seconds_until(calls.steady):.2f}", f"{calls.steady:.1f}"
    return [job.name, *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=15, help="the least length of each run")
    parser.add_argument("--runs", type=int, default=5, help="of each warm-up")
    add_common_options(parser)
    options = parser.parse_args()
    chosen = chosen_jobs(parser, options, REPEATED_JOBS)
    jobs = [replace(job, words=f"Repeat {options.seconds} {job.words}") for job in chosen]

    rows, speeds, warm_ups = [], [], []
    with tempfile.TemporaryDirectory(prefix="mda-repeating-") as scratch:
        workshop = Workshop(options.build.resolve(), options.java_home, Path(scratch))
        workshop.compile_drivers(jobs)
        training = workshop.scratch / "training.mda"
        for job in jobs:
            peer = repeat(workshop, job, [options.java_home / "bin/java", "-XX:+UseSerialGC"])
            ours = [repeat(workshop, job, [*workshop.mdarun, "--tier", tier, "--profile", training]) for tier in TIERS]
            if any(calls.output != peer.output for calls in ours):
                raise Failure(f"{job.name} prints something other than on java")
            speeds.append([peer.steady / calls.steady for calls in ours])
            times = [f"{calls.steady:.1f}" for calls in (peer, *ours)]
            rows.append([job.name, *times, *(f"{speed:.2f}x" for speed in speeds[-1])])
            if job.name in TRAINED:
                warm_ups.append(warm_up_row(workshop, job, training, options.runs))
    rows.append(["**Geometric mean**", "", "", "", *(f"{geometric_mean(column):.2f}x" for column in zip(*speeds))])
    headings = ["Application", *(f"{vm} ms" for vm in ("c2", *TIERS)), *(f"{tier} vs c2" for tier in TIERS)]
    print_table("Applications in steady state (above 1x is faster)", headings, rows)
    headings = ["Application", "mdarun", "With --profile-in", "Its steady ms", "JDK 25's AOT cache", "Its steady ms"]
    print_table("Seconds until 90% of steady speed", headings, warm_ups)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(f"repeating.py: {error}")
