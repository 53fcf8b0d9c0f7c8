"""Rules for conditions. Most are guards: they make safe a cast, an element, a dereference or a division."""

from __future__ import annotations

from collections.abc import Callable

from . import expressions, numbers, references
from .dice import Rules
from .model import BOOLEAN, FACE, INT, LONG, NUMBERS, OBJECT, Guard, Term
from .scope import PHASES, Body

RELATIONS = ("<", "<=", ">", ">=", "==", "!=")

rule: Rules[Callable[[Body], Guard | None]] = Rules()


def guard(body: Body) -> Guard:
    while not (found := body.dice.rule(rule)(body)):
        pass
    test, terms = found
    roll = body.dice.between(0, 19)
    if roll == 0:
        test = f"holds({test})"
    elif roll == 1:
        test = f"({test} ? 1 : 0) {body.dice.pick('!= 0', '== 1', '> 0')}"
    elif roll < 4:
        with body.knowing(terms):
            second = guard(body)
        test, terms = f"{test} && {second.test}", terms + second.terms
    return Guard(f"({test})", terms)


def condition(body: Body, depth: int) -> str:
    dice = body.dice
    roll = dice.between(0, 9 if depth > 0 else 6)
    if roll < 3:
        type = dice.among(NUMBERS)
        return f"({numbers.number(body, type, depth)} {dice.among(RELATIONS)} {numbers.number(body, type, depth - 1)})"
    if roll < 5:
        return f"(({body.varying()} & {dice.pick(1, 1, 3, 15, 63)}) {dice.pick('==', '!=')} 0)"
    if roll == 5:
        return f"(phase {dice.among(RELATIONS)} {dice.between(0, PHASES - 1)})"
    if roll == 6:
        flag = body.find(lambda term: term.type is BOOLEAN)
        return flag.text if flag else f"({body.late()})"
    if roll == 7:
        return dice.pick("", "!") + guard(body).test
    return f"({condition(body, depth - 1)} {dice.pick('&&', '||', '&&', '||', '^')} {condition(body, depth - 1)})"


def long_enough(body: Body, array: Term, length: str) -> Guard:
    dice = body.dice
    roll = dice.between(0, 9)
    if roll < 3 and body.indices:
        index = dice.among(body.indices)
        test = dice.pick(
            f"{index} >= 0 && {index} < {length}",
            f"{length} > {index} && {index} > -1",
            f"Integer.compareUnsigned({index}, {length}) < 0",
            f"({index} & 0x7fffffff) < {length} && {index} >= 0",
        )
        return Guard(test, [array.at(index)])
    if roll == 3:
        last = dice.pick(f"{length} - 1", f"({body.varying()} & 255) % {length}", f"{length} >> 1", "0")
        return Guard(f"{length} {dice.pick('>', '!=')} 0", [array.at(last)])
    most = dice.between(1, 4)
    test = dice.pick(f"{length} > {most}", f"{length} >= {most + 1}", f"{most} < {length}", f"{length} == {most + 1}")
    return Guard(test, [array.at(most + 1 if body.risks() else dice.between(1, most))])


@rule(8, always=True)
def promised(body: Body) -> Guard | None:
    return body.dice.recent(body.promises)() if body.promises else None


@rule(2)
def length(body: Body) -> Guard | None:
    array = body.find(lambda term: term.type.element is not None and not term.nullable)
    return long_enough(body, array, f"{array}.length") if array else None


@rule(2)
def not_null(body: Body) -> Guard | None:
    term = body.find(lambda term: term.nullable) or body.find(lambda term: term.type.is_reference)
    return Guard(f"{term} != null", [term._replace(nullable=False)]) if term else None


@rule(3)
def of_class(body: Body) -> Guard | None:
    world = body.world
    term = body.find(lambda term: term.type.is_reference and not term.type.is_final and not term.type.element)
    if not term:
        return None
    type = body.dice.among(world.subtypes(term.type) or [term.type])
    tests = [f"{term} instanceof {type}"] * 2
    if not term.nullable:
        tests.append(f"{term}.getClass() == (Object) {type}.class")
        if term.type.is_a(FACE) and type in world.classes:
            tests += [f"{term}.kind() == {world.classes.index(type)}"] * 2
    return Guard(body.dice.among(tests), [term.cast(type)])


@rule(1)
def not_zero(body: Body) -> Guard:
    type = body.dice.pick(INT, LONG)
    divisor = body.dice.pick(body.find_number(type).text, f"({body.varying()} & 3)", "zero", *body.indices)
    quotient = Term(f"({body.find_number(type)} {body.dice.pick('/', '%')} {divisor})", type)
    return Guard(f"{divisor} {body.dice.pick('!=', '!=', '>', '<')} 0", [quotient])


@rule(1, always=True)
def in_range(body: Body) -> Guard:
    """Two tests of one number, the first of which may settle the second."""
    type = body.dice.pick(INT, INT, INT, LONG)
    x = body.dice.pick(body.find_number(type).text, body.find_number(type).text, f"({body.varying()} & 7)")
    limits = [body.dice.pick(str(body.dice.between(-1, 8)), "3", body.find_number(type).text) for _ in range(2)]
    first, second = (f"{x} {body.dice.among(RELATIONS)} {body.dice.among(limits)}" for _ in range(2))
    return Guard(first, [Term(f"({second})", BOOLEAN)])


@rule(0.7)
def same_object(body: Body) -> Guard | None:
    term = body.find(lambda term: term.type.is_reference)
    if not term:
        return None
    other = references.reference(body, body.dice.pick(term.type, OBJECT), -1)
    return Guard(f"(Object) {term} {body.dice.pick('==', '!=')} {other}", [])


@rule(0.5)
def of_content(body: Body) -> Guard:
    return Guard(f"({expressions.read(body, body.dice.recent(body.terms))} & 1) == 0", [])
