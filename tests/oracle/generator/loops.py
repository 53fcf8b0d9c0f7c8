"""Rules for the heads of loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .dice import Rules
from .model import INT, LONGEST_ARRAY, Term
from .scope import PHASES, Body


class Loop(NamedTuple):
    opening: str
    rounds: int  # at most
    terms: list[Term] = []
    before: str = ""
    closing: str = "}"


# Each rule declares the int that it is given a name for.
rule: Rules[Callable[[Body, str], Loop | None]] = Rules()


def any_loop(body: Body, counter: str) -> Loop:
    while not (loop := body.dice.rule(rule)(body, counter)):
        pass
    return loop


def limit(body: Body) -> tuple[str, int]:
    most = body.dice.pick(2, 4, 8, 8, LONGEST_ARRAY)
    varied = f"({body.varying()} & 3) + {most - 3}"
    return body.dice.pick(str(most), f"{most} + zero", varied, f"{most} * phase / {PHASES - 1}"), most


def any_array(body: Body) -> Term | None:
    return body.find(lambda term: term.type.element is not None and not term.nullable)


@rule(3, always=True)
def counted(body: Body, i: str) -> Loop:
    end, most = limit(body)
    if body.dice.chance(0.25):
        return Loop(f"for (int {i} = {end}; {i} {body.dice.pick('> 0', '>= 1')}; {i}--)", most)
    return Loop(f"for (int {i} = 0; {i} < {end}; {i}{body.dice.pick('++', '++', '++', ' += 2')})", most)


@rule(1.5)
def irregular(body: Body, i: str) -> Loop:
    end, most = limit(body)
    roll = body.dice.between(0, 4)
    if roll == 0:
        return Loop(f"while (++{i} < {end})", most, before=f"int {i} = -1;")
    if roll == 1:
        return Loop("do", most, before=f"int {i} = 0;", closing=f"}} while (++{i} < {end});")
    if roll == 2:
        return Loop(f"for (int {i} = 1; {i} < 50; {i} {body.dice.pick('*= 2', f'+= ({i} & 7) + 5', '+= 1 << 20')})", 8)
    if roll == 3:
        wide = body.world.fresh_name("n")
        return Loop(f"for (long {wide} = 0; {wide} < {end}; {wide}++, {i}++)", most, before=f"int {i} = 0;")
    return Loop(f"for (int {i} = 0; {i} != 6; {i}++)", 6)


@rule(4)
def over_array(body: Body, i: str) -> Loop | None:
    """The bounds fit the index, or with a risk miss it by one."""
    dice, array = body.dice, any_array(body)
    if not array:
        return None
    shift = dice.pick("0", "0", "0", "1", "-1", "zero", "(phase & 1)")
    sums = [f"{i} + {shift}", f"{shift} + {i}", f"{i} - (-({shift}))", f"{i} + one + {shift} - zero - one"]
    index = dice.among(sums) if shift != "0" else dice.pick(*[i] * 6, f"{i} + {i} - {i}", f"{i} >> 1")
    if dice.chance(0.15):
        index = f"{array}.length - 1 - ({index})"
    first, end = ("0", f"{array}.length") if shift == "0" else (f"-({shift})", f"{array}.length - {shift}")
    if body.risks(2):
        first, end = dice.pick((f"{first} - phase / 3", end), (first, f"{end} + phase / 3"), (first, "8"))
    step = dice.pick(1, 1, 1, 2, 3)
    if dice.chance(0.7):
        stays = dice.pick(f"{i} < {end}", f"{i} < {end}", f"{end} > {i}", f"{i} <= {end} - 1")
        opening = f"for (int {i} = {first}; {stays}; {i} += {step})"
    else:
        opening = f"for (int {i} = {end} - 1; {i} {dice.pick(f'>= {first}', f'> {first} - 1')}; {i} -= {step})"
    return Loop(opening, LONGEST_ARRAY // step, [array.at(index)])


@rule(1)
def for_each(body: Body, i: str) -> Loop | None:
    array = any_array(body)
    if not array or not array.type.element:
        return None
    element = Term(body.world.fresh_name("e"), array.type.element)
    return Loop(f"for ({element.type} {element} : {array})", LONGEST_ARRAY, [element], before=f"int {i} = p;")


@rule(0.5)
def near_overflow(body: Body, i: str) -> Loop | None:
    """The counter wraps around in the last phase, and only a second test ends the loop."""
    array = any_array(body)
    if not array:
        return None
    left, step = body.world.fresh_name("n"), body.dice.between(1, 3)
    edge, sign, relation = body.dice.pick(("0x7fffffff", "+", "<="), ("0x80000000", "-", ">="))
    first, end = f"({edge} - ({sign}8))", f"{edge} - ({sign}{step} * ({PHASES - 1} - phase))"
    index = f"{i} - {first}" if sign == "+" else f"{i} - {edge}"
    opening = f"for (int {i} = {first}, {left} = 12; {i} {relation} {end} && {left}-- > 0; {i} {sign}= {step})"
    return Loop(opening, 12, [array.at(index) if body.risks(8) else Term(i, INT)])
