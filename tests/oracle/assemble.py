"""Assembles class files that javac would not write: old versions, odd control flow and malformed code.

Usage: assemble.py OUTPUT_FOLDER FILE.jasm...

Commas or line ends part statements, and `#` starts a comment. Nothing is checked, and no stack maps are written.

    class NAME [VERSION [SUPER [INTERFACE...]]]     version 49 by default
    field [static] NAME DESCRIPTOR
    method [static] NAME DESCRIPTOR STACK LOCALS
    catch FROM TO HANDLER CLASS|any
    LABEL:
    OPCODE [OPERAND...]                             a member is CLASS NAME DESCRIPTOR
    tableswitch LOW DEFAULT LABEL...
    bytes HEX...
"""

import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path


def typed(types: str, *stems: str) -> list[str]:
    return [prefix + stem for stem in stems for prefix in types]


def numbered(stem: str) -> list[str]:
    return [f"{prefix}{stem}_{slot}" for prefix in "ilfda" for slot in range(4)]


NAMES = [
    *"nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1".split(),
    *"fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w".split(),
    *typed("ilfda", "load"),
    *numbered("load"),
    *typed("ilfdabcs", "aload"),
    *typed("ilfda", "store"),
    *numbered("store"),
    *typed("ilfdabcs", "astore"),
    *"pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap".split(),
    *typed("ilfd", "add", "sub", "mul", "div", "rem", "neg"),
    *typed("il", "shl", "shr", "ushr", "and", "or", "xor"),
    *"iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg".split(),
    *[stem + test for stem in ("if", "if_icmp") for test in ("eq", "ne", "lt", "ge", "gt", "le")],
    *"if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch".split(),
    *typed("ilfda", "return"),
    "return",
    *"getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface".split(),
    *"invokedynamic new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit".split(),
    *"wide multianewarray ifnull ifnonnull goto_w jsr_w".split(),
]
PUBLIC, STATIC, SUPER = 0x1, 0x8, 0x20


def u2(*values: int) -> bytes:
    return b"".join(struct.pack(">H", value & 0xFFFF) for value in values)


def u4(*values: int) -> bytes:
    return b"".join(struct.pack(">I", value & 0xFFFFFFFF) for value in values)


def table(rows: list[bytes]) -> bytes:
    return u2(len(rows)) + b"".join(rows)


class Pool:
    def __init__(self) -> None:
        self.entries: dict[bytes, int] = {}

    def add(self, tag: int, body: bytes) -> int:
        return self.entries.setdefault(bytes([tag]) + body, len(self.entries) + 1)

    def text(self, text: str) -> int:
        return self.add(1, u2(len(text)) + text.encode())

    def type(self, name: str) -> int:
        return self.add(7, u2(self.text(name)))

    def member(self, tag: int, owner: str, name: str, descriptor: str) -> int:
        return self.add(tag, u2(self.type(owner), self.add(12, u2(self.text(name), self.text(descriptor)))))


@dataclass
class Member:
    flags: int
    words: list[str]
    body: list[list[str]] = field(default_factory=list)


def instruction(name: str, operands: list[str], at: int, labels: dict[str, int], pool: Pool) -> bytes:
    if name == "bytes":
        return bytes.fromhex("".join(operands))
    opcode = bytes([NAMES.index(name)])
    jumps = [labels.get(operand, at) - at for operand in operands]
    if name == "tableswitch":
        low = int(operands[0])
        return opcode + bytes(3 - at % 4) + u4(jumps[1], low, low + len(operands) - 3, *jumps[2:])
    if name in ("goto_w", "jsr_w"):
        return opcode + u4(*jumps)
    if name.startswith("if") or name in ("goto", "jsr"):
        return opcode + u2(*jumps)
    if name == "invokeinterface":
        return opcode + u2(pool.member(11, *operands[:3])) + bytes([int(operands[3]), 0])
    if name.startswith(("get", "put", "invoke")):
        return opcode + u2(pool.member(10 if name.startswith("invoke") else 9, *operands))
    if name in ("new", "anewarray", "checkcast", "instanceof"):
        return opcode + u2(pool.type(operands[0]))
    if name == "wide":
        return opcode + bytes([NAMES.index(operands[0])]) + u2(*map(int, operands[1:]))
    if name == "sipush":
        return opcode + u2(int(operands[0]))
    return opcode + bytes(int(operand) & 0xFF for operand in operands)


def code_attribute(method: Member, pool: Pool) -> bytes:
    labels: dict[str, int] = {}
    for _ in range(2):  # the first pass places the labels
        code, handlers = b"", []
        for name, *operands in method.body:
            if name.endswith(":"):
                labels[name[:-1]] = len(code)
            elif name == "catch":
                caught = 0 if operands[3] == "any" else pool.type(operands[3])
                handlers.append(u2(*(labels.get(label, 0) for label in operands[:3]), caught))
            else:
                code += instruction(name, operands, len(code), labels, pool)
    body = u2(*map(int, method.words[2:])) + u4(len(code)) + code + table(handlers) + table([])
    return u2(pool.text("Code")) + u4(len(body)) + body


def class_file(heading: list[str], fields: list[Member], methods: list[Member]) -> bytes:
    name, version, parent, *interfaces = heading + ["49", "java/lang/Object"][len(heading) - 1 :]
    pool = Pool()

    def declare(member: Member, attributes: list[bytes]) -> bytes:
        return u2(member.flags, *map(pool.text, member.words[:2])) + table(attributes)

    body = u2(PUBLIC | SUPER, pool.type(name), pool.type(parent)) + table([u2(pool.type(i)) for i in interfaces])
    body += table([declare(member, []) for member in fields])
    body += table([declare(member, [code_attribute(member, pool)]) for member in methods]) + table([])
    minor = 3 if version == "45" else 0
    return u4(0xCAFEBABE) + u2(minor, int(version), len(pool.entries) + 1) + b"".join(pool.entries) + body


def assemble(source: str, folder: Path) -> None:
    classes: list[tuple[list[str], list[Member], list[Member]]] = []
    for line in source.splitlines():
        for words in filter(None, (statement.split() for statement in line.split("#")[0].split(","))):
            if words[0] == "class":
                classes.append((words[1:], [], []))
                continue
            _, fields, methods = classes[-1]
            if words[0] in ("field", "method"):
                static = words[1] == "static"
                member = Member(PUBLIC | STATIC * static, words[1 + static :])
                (fields if words[0] == "field" else methods).append(member)
            else:
                methods[-1].body.append(words)
    for heading, fields, methods in classes:
        (folder / f"{heading[0]}.class").write_bytes(class_file(heading, fields, methods))


if __name__ == "__main__":
    for path in sys.argv[2:]:
        assemble(Path(path).read_text(), Path(sys.argv[1]))
