"""What reading a live JVM costs the reader and the JVM: `mdadump snapshot` beside jhsdb's `printmdo -a`."""

import json
import subprocess
import time
from collections.abc import Callable

from measure import HERE, Command, Failure, Setup, figure, peak_mib, print_table, progress, run, wall_ms
from reading import wide_program

PROFILE_AT_ONCE = ["-XX:Tier0InvokeNotifyFreqLog=0", "-XX:Tier0ProfilingStartPercentage=0"]


def longest_gap_ms(jvm: "subprocess.Popen[str]", action: Callable[[], object]) -> float:
    def ask() -> float:
        assert jvm.stdin and jvm.stdout
        print(file=jvm.stdin, flush=True)
        return int(jvm.stdout.readline()) / 1000

    ask()
    action()
    return ask()


def jhsdb(pid: int) -> tuple[float, float]:
    """Milliseconds and peak MiB."""
    command = ["/usr/bin/time", "-f", "peak %M", "jhsdb", "clhsdb", "--pid", str(pid)]
    start = time.perf_counter()
    result = subprocess.run(command, input="printmdo -a\nquit\n", capture_output=True, text=True, errors="replace")
    elapsed = time.perf_counter() - start
    if "MethodData" not in result.stdout:
        raise Failure(f"jhsdb printed no profiles: {result.stderr[-300:]}")
    return elapsed * 1000, figure(r"peak (\d+)", result.stderr) / 1024


def read_target(setup: Setup, name: str, java: Command, with_peer: bool) -> list[list[str]]:
    progress(name)
    with subprocess.Popen(java, cwd=setup.scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        if not jvm.stdout or "beating\n" not in jvm.stdout:
            raise Failure("the JVM to be read did not start")
        time.sleep(3)  # the compilers empty their queues
        file = setup.scratch / "live.mda"
        with_code: Command = [setup.mdadump, "snapshot", str(jvm.pid), "-o", file]
        snapshot = [*with_code, "--no-code"]
        # In turns, so that a slow spell of the machine falls on both.
        turns = [(wall_ms(with_code, 3), wall_ms(snapshot, 3)) for _ in range(5 * setup.runs)]
        code_ms, ms = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
        code_mib, mib = peak_mib(with_code), peak_mib(snapshot)
        gap = longest_gap_ms(jvm, lambda: wall_ms(snapshot, 10))
        idle_gap = longest_gap_ms(jvm, lambda: time.sleep(11 * ms / 1000))
        count = json.loads(run([setup.mdadump, "summary", file, "--format", "json"]).stdout)["method_count"]
        rows = [[name, f"{count:,}", "mdadump", f"{ms:.1f}", "1", f"{mib:.0f}", f"{gap:.1f} (idle {idle_gap:.1f})"]]
        rows.append(["", "", "mdadump, with code", f"{code_ms:.1f}", f"{code_ms / ms:.2f}", f"{code_mib:.0f}", ""])
        if not with_peer:
            html = setup.scratch / "live.html"
            page: Command = [setup.mdadump, "show", str(jvm.pid), "--sample", "0", "--format", "html", "-o", html]
            page_ms, page_mib = wall_ms(page, setup.runs), peak_mib(page)
            rows.append(["", "", "the HTML report", f"{page_ms:.1f}", f"{page_ms / ms:.2f}", f"{page_mib:.0f}", ""])
        else:
            peer: list[tuple[float, float]] = []
            gap = longest_gap_ms(jvm, lambda: peer.extend(jhsdb(jvm.pid) for _ in range(setup.runs)))
            peer_ms, peer_mib = min(peer)
            rows.append(["", "", "jhsdb", f"{peer_ms:.0f}", f"{peer_ms / ms:.0f}", f"{peer_mib:.0f}", f"{gap:.0f}"])
    return rows


def beside_jhsdb(setup: Setup) -> None:
    heartbeat = setup.compile_java("Heartbeat", (HERE / "peer/Heartbeat.java").read_text())
    sources = sorted((HERE / "programs").rglob("*.java"))
    javac: Command = ["javac", "-nowarn", "-cp", setup.class_path, "-d", setup.scratch, *sources]
    rows = read_target(setup, "javac", ["java", "-XX:+UseSerialGC", "-cp", heartbeat, "Heartbeat", *javac], True)
    wide = setup.compile_java("Wide", wide_program(5000))
    java: Command = ["java", "-XX:+UseSerialGC", "-Xbatch", "-cp", f"{heartbeat}:{wide}", "Heartbeat", "Wide"]
    rows += read_target(setup, "generated", java, True)
    classes = f"{heartbeat}:{setup.compile_java('Copies', (HERE / 'peer/Copies.java').read_text())}"
    for copies in (4, 40):
        java = ["java", "-XX:+UseSerialGC", *PROFILE_AT_ONCE, "-cp", classes, "Heartbeat", "Copies", wide, str(copies)]
        rows += read_target(setup, f"{copies} copies", java, False)
    headings = ["Program", "MDOs", "Reader", "ms", "Ratio", "Peak MiB", "Longest heartbeat gap, ms"]
    print_table("Reading a live JVM", headings, rows)
