"""Rules for expressions of reference types. They are not null, unless a risk is taken."""

from __future__ import annotations

from collections.abc import Callable

from . import expressions, guards, numbers, slots
from .dice import Rules
from .model import BOXES, FACE, LONGEST_ARRAY, OBJECT, PRIMITIVES, SHORTEST_ARRAY, STRING, Type
from .scope import Body, World

rule: Rules[Callable[[Body, Type, int], str | None]] = Rules()


def any_type(world: World) -> Type:
    dice = world.dice
    roll = dice.between(0, 19)
    if roll < 9 and world.classes:
        return dice.among(world.classes)
    if roll < 13:
        return dice.among(PRIMITIVES).array
    if roll < 15:
        return dice.pick(OBJECT, dice.among(PRIMITIVES).array, *world.classes).array
    if roll < 17:
        return dice.pick(STRING, STRING, *BOXES)
    return dice.pick(OBJECT, FACE) if world.classes else OBJECT


def reference(body: Body, type: Type, depth: int) -> str:
    while depth > 0 and body.dice.chance(0.7):
        if text := body.dice.rule(rule)(body, type, depth - 1):
            return text
    if depth < 0 or body.dice.chance(0.5):
        found = body.find(lambda term: term.type.is_a(type) and not term.nullable and not term.may_be_short)
        if found:
            return found.text if found.type is type else f"(({type}) {found})"
    return fresh(body, type, depth)


def fresh(body: Body, type: Type, depth: int) -> str:
    """Deep down it takes a class that holds no Object or Face of the program's, so that it ends."""
    if type in (OBJECT, FACE):
        if depth < -1:
            return fresh(body, body.world.classes[0] if type is FACE else STRING, depth)
        type = body.dice.among(body.world.subtypes(type))
    if type is STRING:
        return body.dice.pick('"ab"', '"text"', '"\\u20acuro"')
    if type in BOXES:
        return f"{type}.valueOf({numbers.number(body, BOXES[type], depth - 1)})"
    if not type.element:
        ends = depth < 0 or body.dice.chance(0.5)
        arguments = ["null" if f.nullable and ends else expressions.value(body, f.type, depth - 1) for f in type.fields]
        return f"new {type}({', '.join(arguments)})"
    length = body.dice.pick(SHORTEST_ARRAY, 3, 8, LONGEST_ARRAY, f"({body.varying()} & 7) + {SHORTEST_ARRAY}")
    if type.element.element and not type.element.element.is_reference and body.dice.chance(0.5):
        return f"(new {type.element.element}[{length}][{SHORTEST_ARRAY}])"
    if body.dice.chance(0.5):
        elements = ", ".join(expressions.value(body, type.element, depth - 1) for _ in range(SHORTEST_ARRAY))
        return f"(new {type} {{{elements}}})"
    return of_length(body, type, length, depth)


def of_length(body: Body, type: Type, length: object, depth: int) -> str:
    assert type.element
    if not type.element.is_reference:
        return f"({type.allocation(length)})"
    element = pooled(body, type.element, 0) if body.world.state and body.dice.chance(0.7) else None
    return f"(({type}) filled({type.allocation(length)}, {element or reference(body, type.element, depth - 1)}))"


@rule(2, always=True)
def allocation(body: Body, type: Type, depth: int) -> str:
    return fresh(body, body.dice.among(body.world.subtypes(type) or [type]), depth)


@rule(2)
def pooled(body: Body, type: Type, depth: int) -> str | None:
    """Has more classes in later phases."""
    if type is OBJECT:
        return f"pool[{body.varying()} & reach]"
    if type is FACE:
        return f"faces[{body.varying()} & reach]"
    places = [place for place, kind in enumerate(body.world.kinds) if kind.is_a(type)]
    if not places:
        return None
    return f"(({type}) pool[({body.varying()} & 1) == 0 ? {places[0]} : {places[-1]}])"


@rule(1.5)
def choice(body: Body, type: Type, depth: int) -> str:
    return f"({guards.condition(body, 0)} ? ({type}) {reference(body, type, depth)} : {reference(body, type, 0)})"


@rule(2)
def passed_through(body: Body, type: Type, depth: int) -> str:
    """Loses its static type on the way, which the compiler can find again only by inlining and forwarding stores."""
    inner = type
    if body.risks(2):
        inner = body.dice.among(body.world.kinds)
    route = body.dice.pick("same((Object) {})", "java.util.Objects.requireNonNull((Object) {})", *slots.ROUND_TRIPS)
    return f"(({type}) {route.format(reference(body, inner, depth))})"


@rule(1.5)
def result(body: Body, type: Type, depth: int) -> str | None:
    returned = slots.call(body, type)
    return returned.text if returned else None


@rule(0.8)
def copied(body: Body, type: Type, depth: int) -> str | None:
    if type in body.world.classes:
        return f"(({type}) {reference(body, type, depth)}.copy())"
    return f"{reference(body, type, 0)}.clone()" if type.element else None


@rule(1)
def late_null(body: Body, type: Type, depth: int) -> str | None:
    if not body.risks(4):
        return None
    return f"({body.late()} ? null : {reference(body, type, depth)})" if body.dice.chance(0.9) else f"(({type}) null)"
