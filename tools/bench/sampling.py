"""CPU samples: how many unwind, how true the shares are, what they cost, and the findings that they price."""

import collections
import contextlib
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from browser import opening_ms
from measure import HERE, Command, Failure, Setup, other_jdks, print_table, progress, run

TEST_PROGRAMS = HERE.parents[1] / "tests/profile/hotspot/java"
PACKAGES = "libjetty9-java libjackson2-databind-java libh2-java liblucene8-java"
JARS = ["jetty9-server", "jetty9-util", "jetty9-http", "jetty9-io", "servlet-api", "h2"]
JARS += ["jackson-core", "jackson-databind", "jackson-annotations", "lucene-core-8*"]
JFR = "-XX:StartFlightRecording:name=r,settings=none,+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=5ms"
SPLIT = {"half": 1 / 2, "third": 1 / 3, "sixth": 1 / 6}


class Jvm:
    def __init__(self, setup: Setup, process: "subprocess.Popen[str]") -> None:
        self.setup, self.process, self.pid = setup, process, str(process.pid)

    def ask(self, has_answer: bool = True) -> str:
        assert self.process.stdin and self.process.stdout
        print(file=self.process.stdin, flush=True)
        return self.process.stdout.readline() if has_answer else ""

    def sample(self, name: str, seconds: float) -> Path:
        file = self.setup.scratch / f"{name}.mda"
        run([self.setup.mdadump, "snapshot", self.pid, "--sample", str(seconds), "-o", file])
        return file

    def warm_up(self) -> None:
        """Until the compilers have little to do, or for five minutes. On a busy machine their share alone misleads."""
        for _ in range(20):
            time.sleep(12)
            times = report(self.setup, "time", self.pid)
            if times["jit"]["warm"] and times["shares"].get("compiler", 0) < 0.1:
                return


@contextlib.contextmanager
def started(setup: Setup, command: Command) -> Iterator[Jvm]:
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, cwd=setup.scratch, stdin=pipe, stdout=pipe, stderr=nowhere, text=True) as process:
        try:
            if not process.stdout or "ready\n" not in process.stdout:
                raise Failure(f"{command[-1]} did not start")
            yield Jvm(setup, process)
        finally:
            process.kill()


def report(setup: Setup, *words: str | Path) -> Any:
    return json.loads(run([setup.mdadump, *words, "--format", "json"]).stdout)


def total_of(times: Any, name: str, key: str = "total") -> float:
    return float(sum(method[key] for method in times["methods"] if f"{method['class']}::{method['name']}" == name))


def overhead(jvm: Jvm) -> float:
    """The median, over alternating windows, of the further time that the JVM's thread is interrupted."""
    differences = []
    for _ in range(7):
        with subprocess.Popen([jvm.setup.mdadump, "time", jvm.pid, "--sample", "4"], stdout=subprocess.DEVNULL):
            time.sleep(1.5)
            jvm.ask()
            time.sleep(2)
            sampled = float(jvm.ask())
        jvm.ask()
        time.sleep(2)
        differences.append(sampled - float(jvm.ask()))
    return statistics.median(differences)


def accuracy(setup: Setup) -> None:
    sources = [TEST_PROGRAMS / "Split.java", TEST_PROGRAMS / "KeepsCompiling.java", HERE / "peer/Stolen.java"]
    run(["javac", "--release", "8", "-d", setup.scratch, *sources])
    apart = [f"-XX:CompileCommand=dontinline,Split::{name}" for name in SPLIT]
    output = setup.scratch / "compiled"  # a newer JDK's classes must not replace those that the next one runs
    output.mkdir()
    rows = []
    for java in ["java", *(f"{home}/bin/java" for home in other_jdks())]:
        progress(java)
        with started(setup, [java, "-cp", ".", "KeepsCompiling", "-d", output, *sources]) as jvm:
            javac = report(setup, "time", jvm.sample("javac", 15))
        main = total_of(javac, "KeepsCompiling::main")
        with started(setup, [java, "-cp", ".", *apart, "Split", "loops"]) as jvm:
            split = report(setup, "time", jvm.sample("split", 10))
        error = max(abs(total_of(split, f"Split::{name}", "self") - share) for name, share in SPLIT.items())
        with started(setup, [java, "-cp", ".", "Stolen"]) as jvm:
            cost = overhead(jvm)
        rooted = main / (main + 1 - javac["rooted"])
        rows.append([javac["vm"]["version"], f"{rooted:.1%}", f"{100 * error:.1f}", f"{cost:.2%}"])
    headings = ["JDK", "javac's stacks that reach main", "Worst error in a known split, points", "Overhead"]
    print_table("Sampling at the default rate", headings, rows)


def jfr_shares(jvm: Jvm, seconds: float) -> dict[str, float]:
    """Of the last seconds' samples, the share with each method, and each of its lines, on the stack."""
    file = jvm.setup.scratch / "r.jfr"
    run(["jcmd", jvm.pid, "JFR.dump", "name=r", f"begin=-{seconds:.0f}s", f"filename={file}"])
    text = run(["jfr", "print", "--events", "jdk.ExecutionSample", "--stack-depth", "64", file]).stdout
    events = text.split("jdk.ExecutionSample {")[1:]
    counts: collections.Counter[str] = collections.Counter()
    for event in events:
        frames = re.findall(r"^ +(\S+)\(.*line: (\d+)$", event, re.MULTILINE)
        counts.update({method for method, _ in frames} | {f"{method}:{line}" for method, line in frames})
    return {place: count / len(events) for place, count in counts.items()}


def place_of(finding: Any) -> str:
    method = f"{finding['class']}.{finding['name']}"
    return method if finding["bci"] is None else f"{method}:{finding['line']}"


def judge_workload(setup: Setup, name: str, command: Command) -> list[str]:
    progress(name)
    seconds, tops, ranked_tops = 30, [], []
    for _ in range(2):
        with started(setup, command) as jvm:
            jvm.warm_up()
            healthy = jvm.sample(name, seconds)
            listed = report(setup, "findings", healthy)["findings"]
            tops.append({place_of(finding) for finding in listed[:5]})
            ranked = report(setup, "findings", healthy, "--all")["findings"]
            ranked_tops.append({place_of(finding) for finding in ranked[:5]})
            if len(tops) == 1:
                continue
            by_jfr = jfr_shares(jvm, seconds)
            jvm.ask(has_answer=False)
            time.sleep(5)
            planted = jvm.sample("planted", 5)
    doubtful = [place_of(each) for each in listed if not each["active"] or by_jfr.get(place_of(each), 0) < 0.005]
    print(f"{name}: in one top five only: {sorted(tops[0] ^ tops[1])}; not confirmed: {doubtful}", file=sys.stderr)
    changes = report(setup, "diff", healthy, planted)
    lists = [report(setup, "findings", planted)["findings"], changes["new_findings"], changes["methods"]]
    is_first = all(each and each[0]["name"] == "applyRules" for each in lists)
    agreed = [f"{len(first & second)} of {max(len(first), len(second))}" for first, second in (tops, ranked_tops)]
    return [name, str(len(listed)), str(len(listed) - len(doubtful)), *agreed, "yes" if is_first else "no"]


def priced_findings(setup: Setup) -> None:
    jars = [next(Path("/usr/share/java").glob(f"{name}.jar"), None) for name in JARS]
    if None in jars:
        raise Failure(f"it needs Debian's {PACKAGES}")
    class_path = ":".join([".", *map(str, jars)])
    sources = [HERE / f"peer/{name}.java" for name in ("Service", "Search", "Compiler", "Planted")]
    run(["javac", "-cp", class_path, "-d", setup.scratch, *sources])
    java = ["java", JFR, "-cp", class_path]
    workloads: dict[str, Command] = {
        "Jetty, Jackson and H2": [*java, "Service"],
        "Lucene": [*java, "Search"],
        "javac": [*java, "Compiler", "-d", "compiled", *sorted(TEST_PROGRAMS.glob("*.java"))],
    }
    rows = [judge_workload(setup, name, command) for name, command in workloads.items()]
    headings = ["Workload", "Listed", "Active, and 0.5% by JFR", "Top 5 shared by two runs"]
    headings += ["The same with `--all`", "Planted comes first"]
    print_table("Findings on real programs", headings, rows)


def page_opening(setup: Setup) -> None:
    sources = [TEST_PROGRAMS / "Split.java", TEST_PROGRAMS / "KeepsCompiling.java"]
    run(["javac", "-d", setup.scratch, *sources])
    with started(setup, ["java", "-cp", ".", "KeepsCompiling", "-d", ".", *sources]) as jvm:
        snapshot = jvm.sample("javac", 15)
    methods, rows = report(setup, "summary", snapshot)["method_count"], []
    for command in ("findings", "time"):
        page = setup.scratch / f"{command}.html"
        run([setup.mdadump, command, snapshot, "--format", "html", "-o", page])
        ms = min(opening_ms(page) for _ in range(setup.runs))
        rows.append([command, f"{methods:,}", f"{page.stat().st_size / 1e6:.1f}", f"{ms:.0f}"])
    print_table("Opening the HTML report of javac in Chromium", ["Tab", "Methods", "MB", "CPU ms"], rows)
