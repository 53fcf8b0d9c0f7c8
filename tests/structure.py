#!/usr/bin/env python3
"""Checks the includes of the product: folders form layers, and the public headers need no private one."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOP_LEVEL = ["layout", "profile", "jit", "tools"]  # each may include only those before it
# A door stands at the top of its library for users to find, and belongs to a folder below.
DOORS = {
    "profile/snapshot_file.h": "profile/snapshot",
    "profile/source.h": "profile/hotspot",
    "jit/vm.h": "jit/engine",
    "jit/vm.cpp": "jit/engine",
}
PROFILE_LAYERS = ["", *"/support /tiering /events /snapshot /live_run /hotspot /analysis /report /c".split()]
MOST_PUBLIC_HEADERS = 60

Includes = dict[str, list[str]]


def read_includes() -> Includes:
    files = (file for top in TOP_LEVEL for file in sorted((ROOT / top).rglob("*")) if file.suffix in (".h", ".cpp"))
    pattern = re.compile(r"^#include <mda/(.*)>", re.MULTILINE)
    return {str(file.relative_to(ROOT)): pattern.findall(file.read_text()) for file in files}


def folder_of(file: str) -> str:
    return DOORS.get(file, str(Path(file).parent))


def rank(file: str) -> tuple[int, int]:
    top, *below = folder_of(file).split("/")
    layer = PROFILE_LAYERS.index("/" + below[0] if below else "") if top == "profile" else 0
    return TOP_LEVEL.index(top), layer


def layer_faults(includes: Includes) -> Iterator[str]:
    examples: dict[str, dict[str, str]] = {}
    for file, headers in includes.items():
        for header in headers:
            if rank(header) > rank(file):
                yield f"{file} includes {header}, of a later layer"
            elif folder_of(header) != folder_of(file):
                examples.setdefault(folder_of(file), {})[folder_of(header)] = f"{file} includes {header}"
    try:
        graphlib.TopologicalSorter(examples).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        yield "folders include each other: " + "; ".join(examples[b][a] for a, b in zip(cycle, cycle[1:]))


def public_faults(includes: Includes) -> Iterator[str]:
    lines = (ROOT / "tools/package/public-headers.txt").read_text().splitlines()
    public = [line.split()[1] for line in lines if not line.startswith("#")]
    if len(public) > MOST_PUBLIC_HEADERS:
        yield f"there are {len(public)} public headers, and the limit is {MOST_PUBLIC_HEADERS}"
    for header in public:
        if header not in includes:
            yield f"the public header {header} does not exist"
        for private in set(includes.get(header, [])) - set(public):
            yield f"{header} is public, but includes {private}, which is not in tools/package/public-headers.txt"


def main() -> None:
    includes = read_includes()
    faults = [*layer_faults(includes), *public_faults(includes)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
