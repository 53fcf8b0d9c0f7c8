"""How fast profiles are read: each mdadump command on each kind of source, and the library's entry points."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Command, Failure, Setup, print_table, progress, run, wall_ms

SIZES = (500, 5000)  # methods with a profile
SMALL_JVM = "-XX:+UseSerialGC -Xmx32m -XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=48m".split()


def wide_program(methods: int) -> str:
    """Methods with branches, calls and allocation, and a hub that inlines a fiftieth of them, for a replay file."""
    per_class = 50
    source = """
      class Wide {
        static final Object[] VALUES = {"a", 1, 2L, 'c'};
        static Object last;
        public static void main(String[] args) throws Exception {
          for (int i = 0; i < 1500; i++) all(i);
          for (int i = 0; i < 20000; i++) hub(i);
          System.out.println("ready");
          System.in.read();
        }"""
    parts = [f"Part{n}" for n in range(methods // per_class)]
    source += f"static void all(int i) {{ {' '.join(f'{part}.all(i);' for part in parts)} }}"
    source += f"static void hub(int i) {{ {' '.join(f'{part}.m0(i);' for part in parts)} }}"
    for part in parts:
        calls = " ".join(f"m{m}(i);" for m in range(per_class))
        source += f"static class {part} {{ static void all(int i) {{ {calls} }}"
        for m in range(per_class):
            source += f"""
              static int m{m}(int i) {{
                Object value = VALUES[i % {m % 4 + 1}];
                if (i % 64 == {m}) last = new int[2];
                return value instanceof String ? 0 : value.hashCode();
              }}"""
        source += "}"
    return source + "}"


@contextmanager
def live_jvm(folder: Path) -> Iterator[int]:
    replay = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=DumpReplay,Wide::hub"]
    command = ["java", *SMALL_JVM, "-Xbatch", *replay, "Wide"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        if not jvm.stdout or "ready\n" not in jvm.stdout:
            raise Failure("the JVM to be read did not start")
        yield jvm.pid


def invocations(source: str, output: Path, has_events: bool) -> dict[str, Command]:
    at_once = ["--sample", "0"] if source.isdigit() else []
    commands: dict[str, Command] = {
        "summary": [source],
        "show": ["show", source],
        "show --raw": ["show", source, "--raw"],
        "show --format json": ["show", source, "--format", "json"],
        "show --format html": ["show", source, "--format", "html", *at_once],
        "snapshot": ["snapshot", source, "-o", output],
        "findings": ["findings", source, *at_once],
        "explain": ["explain", source, "--method", "Wide*::m0"],
        "diff": ["diff", source, source],
        "merge": ["merge", source, source, "-o", output],
    }
    for name in ("compilations", "allocations", "specializations") if has_events else ():
        commands[name] = [name, source]
    if source.isdigit():
        commands["ps"] = ["ps"]
        commands["watch, one sample"] = ["watch", source, "--count", "1", "--interval", "0.01"]
    return commands


def commands(setup: Setup) -> None:
    times: dict[str, dict[str, list[str]]] = {}
    for size in SIZES:
        folder = setup.compile_java("Wide", wide_program(size))
        snapshot = folder / "wide.mda"
        run([setup.mdarun, "--allocations", "--specializations", "--profile", snapshot, "-cp", folder, "Wide"])
        with live_jvm(folder) as pid:
            run(["gcore", "-o", folder / "core", str(pid)])
            replay = max(folder.glob("replay_pid*.log"), key=lambda path: path.stat().st_size)
            sources = {"Live JVM": pid, "Core": folder / f"core.{pid}", "Replay file": replay, "Snapshot": snapshot}
            for kind, source in sources.items():
                for name, arguments in invocations(str(source), folder / "out.mda", source == snapshot).items():
                    progress(f"{name} on {kind}, {size} methods")
                    ms = wall_ms([setup.mdadump, *arguments], setup.runs)
                    times.setdefault(name, {}).setdefault(kind, []).append(f"{ms:.0f}")
    rows = [[name, *(" / ".join(row.get(kind, [])) for kind in sources)] for name, row in times.items()]
    title = f"mdadump, ms for {SIZES[0]} / {SIZES[1]:,} methods (a replay file holds a fiftieth of them)"
    print_table(title, ["Command", *sources], rows)


def library(setup: Setup) -> None:
    for program in sorted((setup.build / "bin").glob("bench_*")):
        progress(program.name)
        report = run([program]).stdout
        progress("")
        print(f"\n### Library: {program.name.removeprefix('bench_')}\n\n{report}", end="", flush=True)
