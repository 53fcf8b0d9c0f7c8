"""Calls into the class library that the compiler expands itself, or that touch memory behind its back."""

from __future__ import annotations

from . import expressions, numbers, references
from .model import BYTE, CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, Term, Type
from .scope import Body

SIZES = {BYTE: 1, SHORT: 2, CHAR: 2, INT: 4, FLOAT: 4, LONG: 8, DOUBLE: 8}
OPERANDS = {"I": INT, "J": LONG, "F": FLOAT, "D": DOUBLE}

# Each name is followed by its operands. The bits of a NaN are not specified, so none reads them raw.
FUNCTIONS = {
    INT: """Math.abs:I Math.min:II Math.max:II Integer.bitCount:I Integer.numberOfLeadingZeros:I
        Integer.numberOfTrailingZeros:I Integer.reverseBytes:I Long.bitCount:J Long.numberOfLeadingZeros:J
        Long.numberOfTrailingZeros:J Float.floatToIntBits:F Integer.rotateLeft:II Integer.compare:II Long.compare:JJ
        Integer.compareUnsigned:II Double.compare:DD Long.signum:J Math.round:F Math.addExact:II""".split(),
    LONG: """Math.abs:J Math.min:JJ Math.max:JJ Math.multiplyHigh:JJ Long.reverseBytes:J Double.doubleToLongBits:D
        Long.rotateRight:JI Integer.toUnsignedLong:I Math.round:D""".split(),
    FLOAT: "Math.abs:F Math.min:FF Math.max:FF Math.fma:FFF Float.intBitsToFloat:I Math.signum:F".split(),
    DOUBLE: """Math.abs:D Math.min:DD Math.max:DD Math.sqrt:D StrictMath.sqrt:D Math.floor:D Math.ceil:D Math.rint:D
        Math.fma:DDD Double.longBitsToDouble:J""".split(),
}


def intrinsic(body: Body, type: Type, depth: int) -> str:
    name, operands = body.dice.among(FUNCTIONS[type]).split(":")
    return f"{name}({', '.join(numbers.number(body, OPERANDS[operand], depth) for operand in operands)})"


def unsafe_place(body: Body) -> tuple[str, Type] | None:
    """A base and an offset that are checked, since a wild access would crash HotSpot too, and the type to access."""
    world = body.world

    def is_raw(term: Term) -> bool:
        fields = term.type.fields if term.type in world.classes else []
        return not term.nullable and (term.type.element in SIZES or any(f.writable and f.type in SIZES for f in fields))

    base = body.find(is_raw)
    if not base:
        return None
    if type := base.type.element:
        offset = f"elementOffset({body.index()}, {base}.length, {SIZES[type]})"
    else:
        member = body.dice.among([f for f in base.type.fields if f.writable and f.type in SIZES])
        holder = next(holder for holder in world.classes if member in holder.fields)
        type, offset = member.type, f"{member.text.upper()}_OFFSET"
        world.constants[offset] = f'static final long {offset} = fieldOffset({holder}.class, "{member}");'
    if type not in (FLOAT, DOUBLE) and body.dice.chance(0.4):
        type = body.dice.among([part for part in (BYTE, SHORT, CHAR, INT, LONG) if SIZES[part] <= SIZES[type]])
    return f"java.util.Objects.requireNonNull((Object) {base}), {offset}", type


def unsafe_access(body: Body, writes: bool) -> str | None:
    found = unsafe_place(body)
    if not found:
        return None
    place, type = found
    name = type.name.title() + body.dice.pick("", "", "Volatile")
    if not writes:
        return f"UNSAFE.get{name}({place})"
    operand = expressions.value(body, type, 1)
    if type in (INT, LONG) and body.dice.chance(0.3):
        return f"UNSAFE.getAndAdd{type.name.title()}({place}, {operand})"
    return f"UNSAFE.put{name}({place}, {operand})"


def bulk_write(body: Body) -> str | None:
    array = body.find(lambda term: term.type.element is not None and not term.nullable and not term.may_be_short)
    if not array or not array.type.element:
        return None
    if array.type.element is BYTE and body.dice.chance(0.6):
        return f"java.nio.ByteBuffer.wrap({array}).putShort({body.index()}, {expressions.value(body, SHORT, 0)})"
    if body.dice.chance(0.5):
        return f"java.util.Arrays.fill({array}, {expressions.value(body, array.type.element, 0)})"
    return f"System.arraycopy({references.reference(body, array.type, 0)}, {body.index()}, {array}, {body.index()}, 1)"
