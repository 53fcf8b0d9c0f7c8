#!/usr/bin/env python3
"""Measures mda beside HotSpot and prints Markdown tables. Build first, with tools/build.sh.

examples:
  tools/bench/bench.py                                  every section
  tools/bench/bench.py steady -p Trees Maps --vms baseline tier3
  tools/bench/bench.py steady --set set_aside
  tools/bench/bench.py kernels -k 'Loops|sha' --vms tiered
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import compiling
import kernels
import live
import reading
import running
import runtime
import sampling
from measure import Failure, Setup

SECTIONS: dict[str, Callable[[Setup], None]] = {
    "steady": running.steady_state,
    "kernels": kernels.beside_c2,
    "process": running.whole_process,
    "overhead": running.event_overhead,
    "threads": runtime.threads,
    "heap": runtime.large_heap,
    "compile": compiling.rate,
    "scaling": compiling.scaling,
    "mdadump": reading.commands,
    "jhsdb": live.beside_jhsdb,
    "sampling": sampling.accuracy,
    "findings": sampling.priced_findings,
    "page": sampling.page_opening,
    "library": reading.library,
}


def machine() -> str:
    processors = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    java = subprocess.run(["java", "--version"], capture_output=True, text=True, check=True).stdout.splitlines()[0]
    return f"{processors[0]}, {len(processors)} cores; {java}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="the build folder")
    parser.add_argument("-p", "--programs", nargs="+", default=[], metavar="NAME", help="only these programs")
    parser.add_argument("-k", "--kernels", default="", metavar="REGEX", help="only the kernels whose names match")
    parser.add_argument("--set", choices=running.SETS, help="only the programs of one set")
    parser.add_argument("--vms", nargs="+", choices=running.VMS, default=[], help="these VMs, not the usual ones")
    parser.add_argument("--iterations", type=int, default=10, help="per process; the best counts (default 10)")
    parser.add_argument("--runs", type=int, default=2, help="processes per figure; the best counts (default 2)")
    options = parser.parse_args()
    known = [name for names in running.SETS.values() for name in names]
    for kind, given, choices in (("section", options.sections, list(SECTIONS)), ("program", options.programs, known)):
        for name in set(given) - set(choices):
            parser.error(f"no {kind} named {name}; choose from {', '.join(choices)}")
    programs = [name for name in options.programs or known if not options.set or name in running.SETS[options.set]]

    print(machine())
    status = 0
    for section in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory(prefix="mda-bench-") as scratch:
            counts = options.iterations, options.runs
            setup = Setup(options.build.resolve(), Path(scratch), programs, options.vms, *counts, options.kernels)
            try:
                SECTIONS[section](setup)
            except (Failure, OSError) as error:
                print(f"bench.py: {section}: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
