"""Writes random Java programs for differential testing. A seed always gives the same program.

Usage: generate.py FOLDER FIRST_SEED COUNT

Each program is a class `Random<seed>` that prints its name and a checksum. `Batch` runs them all in one VM.
"""

import shutil
import sys
from pathlib import Path

from assemble import assemble
from generator.program import Program


def main(folder: Path, first: int, count: int) -> None:
    seeds = range(first, first + count)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "generator/Harness.java", folder)
    for seed in seeds:
        program = Program(seed)
        (folder / f"Random{seed}.java").write_text(program.java)
        if program.assembly:
            (folder / f"Bytecode{seed}.jasm").write_text(program.assembly)
            assemble(program.assembly, folder)
    runs = "".join(f"    Random{seed}.main(args);\n" for seed in seeds)
    (folder / "Batch.java").write_text(f"class Batch {{\n  public static void main(String[] args) {{\n{runs}  }}\n}}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
