"""Straight loops over arrays that are long enough for vectors or unrolling, and that often overlap."""

from __future__ import annotations

from .dice import Dice
from .model import BYTE, CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, Type
from .scope import Body

LENGTHS, LARGEST_SHIFT = (64, 64, 64, 160), 9  # the longest is worth aligning
ELEMENTS = (BYTE, BYTE, SHORT, CHAR, INT, INT, INT, LONG, FLOAT, DOUBLE)
COST = 40


def lane_value(body: Body, leaves: list[str], is_real: bool, depth: int) -> str:
    dice = body.dice
    if depth == 0:
        return dice.among(leaves) if dice.chance(0.8) else dice.pick("p", "3", "-129", "phase")
    a, b = (lane_value(body, leaves, is_real, dice.between(0, depth - 1)) for _ in range(2))
    if is_real:
        forms = [f"{a} {sign} {b}" for sign in "+-*"] + [f"{a} / 3f", f"Math.abs({a})", f"(float) {a}", f"-({a})"]
        forms += [f"Math.{dice.pick('min', 'max')}({a}, {dice.pick(b, b, '-0f')})", f"Math.floor({a})"]
        forms += [f"{a} {dice.pick('==', '!=', '<', '>', '<=', '>=')} {b} ? 1 : p", f"(float) {a} / {b}"]
    else:
        forms = [f"{a} {sign} {b}" for sign in "+-*&|^"] + [f"Math.max({a}, {b})", f"-({a})"]
        forms += [f"{a} {dice.pick('<<', '>>', '>>>')} {dice.pick(1, 7, 17, 35)}", f"({dice.among(ELEMENTS[:8])}) {a}"]
        relation = dice.pick("==", "!=", "<", ">", "<=", ">=")
        forms += [f"{a} {relation} {dice.pick(b, '0')} ? {b} : {dice.pick(a, '1')}"] * 2
    return f"({dice.among(forms)})"


def vector_loop(body: Body) -> None:
    dice, name = body.dice, body.world.fresh_name
    type = dice.among(ELEMENTS)
    length = dice.among(LENGTHS)
    is_real = type in (FLOAT, DOUBLE)
    target, twin, source, total, i = (name(prefix) for prefix in "vvvvi")
    other: Type = type if dice.chance(0.6) else dice.among(ELEMENTS if is_real else ELEMENTS[:8])
    body.line(f"{type}[] {target} = new {type}[{length}], {twin} = {dice.pick(target, f'new {type}[{length}]')};")
    body.line(f"{other}[] {source} = new {other}[{length}]; {dice.pick(INT, INT, LONG)} {total} = p;")
    body.line(f"for (int {i} = 0; {i} < {length}; {i}++) {source}[{i}] = ({other}) (({i} + p) * 0x9e3779b9 >> 9);")

    def element(array: str) -> str:
        return f"{array}[{i}{dice.pick('', '', ' + 1', ' + (p & 7)', f' + {dice.between(2, LARGEST_SHIFT)}')}]"

    leaves = [element(array) for array in (source, source, target, twin)] + [dice.pick(i, f"{twin}[p & 31]", "p")]
    work = [f"{element(target)} {dice.pick('=', '+=')} ({type}) {lane_value(body, leaves, is_real, 2)};"]
    if dice.chance(0.25):
        work.append(f"{element(twin)} = ({type}) {lane_value(body, leaves, is_real, 1)};")
    if not is_real and dice.chance(0.4):
        value = lane_value(body, leaves, False, 1)
        fold = dice.pick(*(f"{sign}= {value}" for sign in "+-^|&"), f"= Math.min({total}, (int) {value})")
        work.insert(dice.between(0, len(work)), f"{total} {fold};")
    for _ in range(dice.pick(0, 0, 1, 2)):  # conditions that are the same on every iteration
        otherwise = dice.pick("", f" else {element(twin)} += 3;", f" else {total} += {i};")
        condition = dice.pick("(p & 1) == 0", "(p & 6) != 2", "phase > 1", f"{twin} == {target}")
        work[0] = f"if ({condition}) {{ {work[0]} }}{otherwise}"
    first = dice.pick("0", "0", "p & 3", "phase")
    last = length - LARGEST_SHIFT - 1
    end = dice.pick(f"< {last}", f"<= {last} - (p & 15)", f"< {last} + {'phase * 4' if body.risks(4) else 'zero'}")
    head = f"{first}; {i} {end}; {i}{dice.pick('++', '++', '++', '++', ' += 2')}"
    if dice.chance(0.15):
        head = f"{last}; {i} {dice.pick('>', '>=')} ({first}); {i}--"
    body.line(f"for (int {i} = {head}) {{ {' '.join(work)} }}")
    body.observe(f"({total} + java.util.Arrays.hashCode({target}))")


def plain_value(dice: Dice, type: Type, a: str, b: str) -> str:
    """One operation, which nearly always has an instruction for vectors."""
    forms = [f"{a} {sign} {b}" for sign in "+-*"] + [f"-{a}"]
    if type in (FLOAT, DOUBLE):
        forms += [f"{a} / {b}", f"Math.abs({a})", f"Math.sqrt({a})", f"Math.fma({a}, {b}, {a})"]
        forms += [f"Math.{dice.pick('min', 'max')}({a}, {b})", f"Math.{dice.pick('floor', 'ceil', 'rint')}({a})"]
    else:
        forms += [f"{a} {sign} {b}" for sign in "&|^"]
        forms += [f"{a} {sign} {dice.pick(1, 9)}" for sign in ("<<", ">>", ">>>")]
        forms += [f"{a} {dice.pick('<', '>', '<=', '>=')} {b} ? {a} : {b}", f"({dice.pick(BYTE, CHAR, SHORT)}) {a}"]
        forms += [f"({a} & 1) {dice.pick('==', '!=')} 0 ? {b} : 5", f"{a} {dice.pick('<', '>=')} 0 ? 3 : {b}"]
    return f"({dice.among(forms)})"


def plain_vector_loops(body: Body) -> None:
    """Loops that are all vectorized, where those of vector_loop() mostly have some obstacle."""
    dice, name = body.dice, body.world.fresh_name
    type = dice.among(ELEMENTS)
    is_real = type in (FLOAT, DOUBLE)
    other = dice.pick(type, type, dice.among(ELEMENTS if is_real else ELEMENTS[:8]))
    target, source, total, i = (name(prefix) for prefix in "vvvi")
    length = dice.among(LENGTHS) * (4 if type is BYTE else 1)
    body.line(f"{type}[] {target} = new {type}[{length}]; {other}[] {source} = new {other}[{length}];")
    body.line(f"{LONG if LONG in (type, other) else dice.pick(INT, INT, LONG)} {total} = p;")
    head = f"for (int {i} = p & 3; {i} < {length} - (p & 7); {i}++)"
    body.line(f"{head} {source}[{i}] = ({other}) (({i} + p) * 0x9e3779b9);")
    for _ in range(3):
        value = plain_value(dice, type, f"{source}[{i}]", dice.pick(f"{target}[{i}]", f"{target}[{i}]", f"({type}) p"))
        work = [f"{target}[{i}] = ({type}) {value}"] * 6
        if not is_real:
            work += [f"{total} {sign}= {value}" for sign in ("+", dice.pick(*"-^|&"))]
            work += [f"{total} = Math.{dice.pick('min', 'max')}({total}, {value})"]
        body.line(f"{head} {dice.among(work)};")
    body.observe(f"({total} + java.util.Arrays.hashCode({target}))")
