"""The runtime: threads in parallel, and the collector with a large live heap."""

import re
import subprocess

from measure import Command, Failure, Setup, figure, peak_mib, print_table, progress, run

COLLECTORS = ("Serial", "Parallel", "G1")


def best_run(setup: Setup, command: Command) -> "subprocess.CompletedProcess[str]":
    return min((run(command) for _ in range(setup.runs)), key=took_ms)


def took_ms(result: "subprocess.CompletedProcess[str]") -> float:
    return figure(r"took (\d+) ms", result.stderr)


def threads(setup: Setup) -> None:
    launchers: dict[str, Command] = {"mdarun baseline": [setup.mdarun, "--tier", "baseline"], "java": ["java"]}
    rows = []
    for name, launcher in launchers.items():
        progress(name)
        start = [*launcher, "-cp", setup.class_path, "Parallel"]
        row = [name]
        for kind in ("computing", "allocating"):
            one, two = (took_ms(best_run(setup, [*start, kind, count])) for count in "12")
            row.append(f"{one:.0f} / {two:.0f} = {one / two:.2f}x")
        rows.append([*row, f"{peak_mib([*start, 'idle', '2000']):.0f}"])
    print_table("One thread against two", ["VM", "Computing, ms", "Allocating, ms", "2,000 idle threads, MiB"], rows)


def large_heap(setup: Setup) -> None:
    rows = []
    for kind in ("trees", "map"):
        progress(kind)
        program = ["-Xmx2g", "-cp", setup.class_path, "LargeHeap", kind]
        ours = best_run(setup, [setup.mdarun, "--log", "gc", *program])
        peers = [best_run(setup, ["java", f"-XX:+Use{name}GC", *program]) for name in COLLECTORS]
        if any(peer.stdout != ours.stdout for peer in peers):
            raise Failure(f"LargeHeap {kind} gives different checksums")
        times = [took_ms(result) for result in (ours, *peers)]
        pauses = [
            max(map(float, re.findall(rf"{reach} collection.* in ([\d.]+) ms", ours.stderr)))
            for reach in ("young", "whole")
        ]
        rows.append(
            [kind, *(f"{ms:.0f}" for ms in times), f"{min(times[1:]) / times[0]:.2f}x", *(f"{ms:.0f}" for ms in pauses)]
        )
    headings = ["Data", *(f"{name} ms" for name in ("mdarun", *COLLECTORS)), "vs the best"]
    print_table("500 MB live, under churn", [*headings, "Longest young pause, ms", "Longest whole one"], rows)
