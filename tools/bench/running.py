"""How fast Java programs run: in steady state, as whole processes, and with event counting on."""

import functools
import re
from pathlib import Path
from statistics import geometric_mean

from measure import HERE, Command, Failure, Setup, other_jdks, peak_mib, print_table, progress, run, wall_ms

SETS = {name: sorted(p.stem for p in (HERE / "programs" / name).glob("*.java")) for name in ("tuning", "set_aside")}
HEAP = "-Xmx1g"
MDA_TIERS = ("baseline", "tiered")
HOTSPOT_LEVELS = {"tier1": 1, "tier3": 3, "c2": 4, "c2-25": 4}
VMS = (*MDA_TIERS, *HOTSPOT_LEVELS)
COMPARISONS = [("baseline", "tier3"), ("baseline", "c2"), ("tiered", "tier1"), ("tiered", "c2"), ("tiered", "c2-25")]
C2_ITERATIONS = 40  # with fewer, C2 is still compiling the larger programs


@functools.cache
def java_25() -> Path | None:
    javas = (home / "bin/java" for home in other_jdks())
    return next((java for java in javas if 'version "25' in run([java, "-version"]).stderr), None)


def usual_vms() -> list[str]:
    return [*MDA_TIERS, "tier3", "c2", *(["c2-25"] if java_25() else [])]


def launcher(setup: Setup, vm: str) -> list[str | Path]:
    if vm in MDA_TIERS:
        return [setup.mdarun, "--tier", vm, HEAP]
    java = java_25() if vm == "c2-25" else "java"
    if not java:
        raise Failure("c2-25 needs a JDK 25 in MDA_TEST_JDKS")
    return [java, "-XX:+UseSerialGC", f"-XX:TieredStopAtLevel={HOTSPOT_LEVELS[vm]}", HEAP]


def best_iterations(setup: Setup, program: str, launchers: dict[str, list[str | Path]]) -> dict[str, float]:
    """Each launcher's best iteration in milliseconds. They take turns, so that a noisy spell hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in launchers}
    checksums = {}
    has_c2 = any(HOTSPOT_LEVELS.get(name) == 4 for name in launchers)
    iterations = max(setup.iterations, C2_ITERATIONS if has_c2 else 0)
    for _ in range(setup.runs):
        for name, command in launchers.items():
            progress(f"{program} on {name}")
            result = run([*command, "-cp", setup.class_path, program, str(iterations)])
            times[name] += [int(us) / 1000 for us in re.findall(r"iteration \d+: (\d+) us", result.stderr)]
            checksums[name] = result.stdout
            if len(set(checksums.values())) > 1:
                raise Failure(f"{program} gives different checksums: {checksums}")
    return {name: min(values) for name, values in times.items()}


def steady_state(setup: Setup) -> None:
    vms = setup.vms or usual_vms()
    pairs = [pair for pair in COMPARISONS if set(pair) <= set(vms)]
    launchers = {vm: launcher(setup, vm) for vm in vms}
    headings = ["Program", *(f"{vm} ms" for vm in vms), *(f"{ours} vs {peer}" for ours, peer in pairs)]
    for set_name, members in SETS.items():
        times = {name: best_iterations(setup, name, launchers) for name in members if name in setup.programs}
        if not times:
            continue
        times["**Geometric mean**"] = {vm: geometric_mean(row[vm] for row in times.values()) for vm in vms}
        rows = [
            [name, *(f"{ms[vm]:.1f}" for vm in vms), *(f"{ms[peer] / ms[ours]:.2f}x" for ours, peer in pairs)]
            for name, ms in times.items()
        ]
        print_table(f"Steady state, {set_name.replace('_', '-')} programs (above 1x is faster)", headings, rows)


def whole_process(setup: Setup) -> None:
    hello = setup.compile_java("Hello", (HERE.parents[1] / "tests/programs/Hello.java").read_text())
    jobs: dict[str, Command] = {"One line printed": ["-cp", hello, "Hello"]}
    for name in ("Scheduler", "Maps", "Json"):
        jobs[f"{name}, one iteration"] = ["-cp", setup.class_path, name, "1"]
    rows = []
    for name, arguments in jobs.items():
        progress(name)
        commands: list[Command] = [[setup.mdarun, *arguments], ["java", *arguments]]
        ours, peer = (wall_ms(command, setup.runs * 5) for command in commands)
        rows.append(
            [name, f"{ours:.0f}", f"{peer:.0f}", f"{peer / ours:.2f}x", *(f"{peak_mib(c):.0f}" for c in commands)]
        )
    headings = ["Program", "mdarun ms", "java ms", "mdarun vs java", "mdarun MiB", "java MiB"]
    print_table("Whole process, default options (above 1x is faster)", headings, rows)


def event_overhead(setup: Setup) -> None:
    subjects = {
        "--allocations": ["Trees", "RayTracer", "Maps"],
        "--specializations": ["Recursion", "Shapes", "Scheduler"],
    }
    rows = []
    for option, programs in subjects.items():
        for program in filter(setup.programs.__contains__, programs):
            row = [f"`{option}` on {program}"]
            for tier in MDA_TIERS:
                plain = [*launcher(setup, tier), "--profile", setup.scratch / "overhead.mda"]
                ms = best_iterations(setup, program, {"off": plain, "on": [*plain, option]})
                row.append(f"{ms['on'] / ms['off']:.2f}x")
            rows.append(row)
    print_table("Time with an option, over time without it", ["Option", *MDA_TIERS], rows)
