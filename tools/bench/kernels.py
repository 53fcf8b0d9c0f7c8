"""Short kernels of everyday library and loop code beside C2, to show the cliffs that whole programs average away."""

import re
from dataclasses import dataclass
from statistics import geometric_mean

from measure import HERE, Failure, Setup, print_table, progress, run
from running import C2_ITERATIONS, MDA_TIERS, launcher

# Each kernel runs for at least this long. Lest C2 be measured cold, it gets longer, compiles sooner, and is waited for.
MILLISECONDS, C2_MILLISECONDS = 180, 450
C2_OPTIONS = ["-Xbatch", "-XX:CompileThresholdScaling=0.1"]


@dataclass(frozen=True)
class Result:
    checksum: int
    microseconds: float


def chosen_kernels(pattern: str) -> dict[str, list[str]]:
    """By class, the kernels whose name, such as Loops.saxpy, has a match."""
    groups = {}
    for source in sorted((HERE / "programs/kernels").glob("*.java")):
        names = re.findall(r"public static long (\w+)\(\)", source.read_text())
        if chosen := [name for name in names if re.search(pattern, f"{source.stem}.{name}")]:
            groups[source.stem] = chosen
    return groups


def run_group(setup: Setup, vm: str, group: str, names: list[str]) -> dict[str, Result]:
    progress(f"{group} on {vm}")
    if vm in MDA_TIERS:
        options, limits = [], (setup.iterations, MILLISECONDS)
    else:
        options, limits = C2_OPTIONS, (max(setup.iterations, C2_ITERATIONS), C2_MILLISECONDS)
    arguments = ["-cp", setup.class_path, "kernels.Runner", *map(str, limits), group, *names]
    lines = run([*launcher(setup, vm), *options, *arguments]).stdout.splitlines()
    return {name: Result(int(checksum), int(nanos) / 1000) for name, checksum, nanos in map(str.split, lines)}


def beside_c2(setup: Setup) -> None:
    tiers = [vm for vm in setup.vms or MDA_TIERS if vm in MDA_TIERS]
    groups = chosen_kernels(setup.kernels)
    if not groups:
        raise Failure(f"no kernel's name matches /{setup.kernels}/")
    rows = []
    speeds: dict[str, dict[str, float]] = {tier: {} for tier in tiers}
    for group, names in groups.items():
        results = {vm: run_group(setup, vm, group, names) for vm in ("c2", *tiers)}
        for name in names:
            kernel, peer = f"{group}.{name}", results["c2"][name]
            for tier in tiers:
                ours = results[tier][name]
                if ours.checksum != peer.checksum:
                    raise Failure(f"{kernel} gives {ours.checksum} in tier {tier}, but {peer.checksum} on java")
                speeds[tier][kernel] = peer.microseconds / ours.microseconds
            times = (f"{result[name].microseconds:.1f}" for result in results.values())
            rows.append([kernel, *times, *(f"{speeds[tier][kernel]:#.3g}x" for tier in tiers)])
    headings = ["Kernel", *(f"{vm} µs" for vm in ("c2", *tiers)), *(f"{tier} vs c2" for tier in tiers)]
    print_table("Kernels (above 1x is faster)", headings, rows)
    summary = [[tier, *summarize(speeds[tier])] for tier in tiers]
    print_table(f"{len(rows)} kernels against C2", ["Tier", "Geometric mean", "Under 0.5x", "Worst"], summary)


def summarize(speeds: dict[str, float]) -> list[str]:
    worst = min(speeds, key=speeds.__getitem__)
    slow = sum(speed < 0.5 for speed in speeds.values())
    return [f"{geometric_mean(speeds.values()):.2f}x", str(slow), f"{worst}, {speeds[worst]:#.3g}x"]
