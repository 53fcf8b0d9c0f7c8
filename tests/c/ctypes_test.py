#!/usr/bin/env python3
"""Profiles JVM bytecode from Python threads through ctypes, and reads the result with mdadump.

Usage: ctypes_test.py LIBMDA.SO MDADUMP
"""

import ctypes
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

CODE = bytes([0x1A, 0x99, 0, 5, 0x04, 0xAC, 0x03, 0xAC])  # iload_0; 1: ifeq 6; iconst_1; ireturn; 6: iconst_0; ireturn


class Method(ctypes.Structure):
    _fields_ = [
        *((name, c_char_p) for name in ("class_name", "name", "descriptor", "bytecode")),
        ("bytecode_size", c_size_t),
        ("sites", c_void_p),
        ("site_count", c_size_t),
        ("typed_calls", c_void_p),
        ("typed_call_count", c_size_t),
        ("parameter_slots", c_uint32),
        ("typed_parameters", c_uint32),
    ]


class Decision(ctypes.Structure):
    _fields_ = [("level", c_uint32), ("why", c_char_p)]


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    prototypes: dict[str, list[type]] = {  # the result, then the arguments
        "mda_last_error": [c_char_p],
        "mda_vm_new": [c_void_p, c_char_p, c_char_p, c_void_p, c_size_t],
        "mda_profile_new": [c_void_p, c_void_p, c_void_p],
        "mda_find_site": [c_int, c_void_p, c_uint32],
        "mda_count": [c_int, c_void_p, c_int, c_uint32, c_uint64],
        "mda_count_trigger": [c_int, c_void_p, c_uint32],
        "mda_decide": [c_int, c_void_p, c_uint32, c_uint32, c_uint32, c_void_p],
        "mda_vm_write_snapshot": [c_int, c_void_p, c_char_p],
    }
    for name, (result, *arguments) in prototypes.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def main(library_path: str, mdadump: str) -> None:
    mda = load(library_path)
    assert mda.mda_vm_new(b"python", b"eager", None, 0) is None
    assert b"there is no policy 'eager'" in mda.mda_last_error()
    vm = mda.mda_vm_new(b"python", b"hotspot", None, 0)
    profile = mda.mda_profile_new(vm, ctypes.byref(Method(b"Flags", b"isSet", b"(I)Z", CODE, len(CODE))))
    branch = mda.mda_find_site(profile, 1)

    def run(calls: int) -> int:
        notifications = 0
        for argument in range(calls):
            assert mda.mda_count(profile, branch, argument % 8 == 0, 1) == 0
            notifications += mda.mda_count_trigger(profile, 0)
        return notifications

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(run, [2048] * 4)) == 8
    decision = Decision()
    assert mda.mda_decide(profile, 0, 0, 1, ctypes.byref(decision)) == 0
    assert (decision.level, decision.why) == (4, b"hot")

    with tempfile.TemporaryDirectory() as folder:
        assert mda.mda_vm_write_snapshot(vm, f"{folder}/python.mda".encode()) == 0
        report = json.loads(subprocess.check_output([mdadump, "show", f"{folder}/python.mda", "--format", "json"]))
    (method,) = report["methods"]
    (record,) = method["records"]
    assert (method["name"], method["invocations"]) == ("isSet", 8192)
    assert (record["opcode"], record["taken"], record["not_taken"]) == ("ifeq", 1024, 7168)


if __name__ == "__main__":
    main(*sys.argv[1:])
