"""How fast methods are compiled: all of java.base beside C1, and extreme methods at two sizes."""

from collections.abc import Callable
from typing import NamedTuple

from measure import HERE, Command, Setup, figure, print_table, progress, run


class Compiled(NamedTuple):
    methods: float
    bytecode: float
    code: float
    seconds: float

    @property
    def rate(self) -> float:
        return self.bytecode / self.seconds


def by_mdarun(setup: Setup, arguments: Command) -> Compiled:
    result = run([setup.mdarun, *arguments])
    units = ("methods", "bytecode bytes", "code bytes", "seconds")
    return Compiled(*(figure(rf"([\d.]+) {unit}", result.stdout + result.stderr) for unit in units))


def by_c1(setup: Setup, options: list[str]) -> Compiled:
    flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=3", "-Xbatch", "-XX:+CITime", *options]
    white_box = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+WhiteBoxAPI", f"-Xbootclasspath/a:{setup.scratch}"]
    tier3 = run(["java", *flags, *white_box, "CompileModule", "java.base"]).stdout.partition("Tier3 {")[2]
    patterns = (r"(\d+) methods;", r"s, (\d+) bytes", r"nmethods_code_size: (\d+)", r"standard: *([\d.]+) s")
    return Compiled(*(figure(pattern, tier3) for pattern in patterns))


def fastest(setup: Setup, compile_once: Callable[[], Compiled]) -> Compiled:
    return max((compile_once() for _ in range(setup.runs)), key=lambda compiled: compiled.rate)


def rate(setup: Setup) -> None:
    run(["javac", "-d", setup.scratch, HERE / "peer/CompileModule.java", HERE / "peer/WhiteBox.java"])
    compilers: dict[str, Callable[[], Compiled]] = {
        "C1 tier 3, counting inlined bytecode": lambda: by_c1(setup, []),
        "C1 tier 3, `-XX:-Inline`": lambda: by_c1(setup, ["-XX:-Inline"]),
        "mdarun baseline": lambda: by_mdarun(setup, ["--tier", "baseline", "--compile-all", "java.base"]),
    }
    results = {}
    for name, compile_once in compilers.items():
        progress(name)
        results[name] = fastest(setup, compile_once)
    peer = next(iter(results.values()))
    rows = [
        [
            name,
            f"{c.methods:,.0f}",
            f"{c.bytecode / 1000:,.0f}",
            f"{c.seconds:.2f}",
            f"{c.rate / 1000:,.0f}",
            f"{c.rate / peer.rate:.2f}x",
            f"{c.code / c.bytecode:.1f}",
        ]
        for name, c in results.items()
    ]
    headings = ["Compiler", "Methods", "Bytecode KB", "Seconds", "KB a second", "vs C1", "Code per bytecode byte"]
    print_table("Compiling every method of java.base", headings, rows)


def long_method(size: int) -> str:
    return "".join(f"if (a[{i % 100}] > x) x += {i % 90 + 6} * y; else y ^= x;\n" for i in range(size))


def wide_switch(size: int) -> str:
    return "switch (x) {\n" + "".join(f"case {i * 7}: y += x ^ {i}; break;\n" for i in range(size)) + "}"


def nested_loops(size: int) -> str:
    return "".join(f"for (int i{i} = 0; i{i} < x; i{i}++) {{ y += i{i};\n" for i in range(size)) + "}" * size


def scaling(setup: Setup) -> None:
    shapes = {
        "64 KB method": (long_method, 2700),
        "2,000 cases": (wide_switch, 2000),
        "200 nested loops": (nested_loops, 200),
    }
    rows = []
    for name, (body, size) in shapes.items():
        progress(name)
        source = "class Extreme { static int f(int x, int y, int[] a) { %s return y; } }"
        folders = [setup.compile_java("Extreme", source % body(n)) for n in (size // 10, size)]
        for tier in ("baseline", "tiered"):
            small, large = (
                fastest(setup, lambda: by_mdarun(setup, ["--tier", tier, "-cp", folder, "--compile-all", "Extreme::f"]))
                for folder in folders
            )
            rows.append(
                [
                    f"{name}, {tier}",
                    f"{large.bytecode:,.0f}",
                    f"{small.seconds * 1000:.2f}",
                    f"{large.seconds * 1000:.2f}",
                    f"{large.seconds / small.seconds:.1f}x",
                ]
            )
    headings = ["Method", "Bytecode bytes", "A tenth of it, ms", "All of it, ms", "Growth"]
    print_table("Compile time of extreme methods (10x is linear)", headings, rows)
