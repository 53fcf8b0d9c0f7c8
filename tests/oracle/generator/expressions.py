"""Writes a value of any type, and reduces a term of any type to a number."""

from __future__ import annotations

from . import guards, numbers, references
from .model import BOOLEAN, DOUBLE, FACE, FLOAT, INT, LONG, NARROW, Term, Type
from .scope import Body


def value(body: Body, type: Type, depth: int) -> str:
    if type.is_reference:
        return references.reference(body, type, depth)
    if type is BOOLEAN:
        return guards.condition(body, depth)
    return f"(({type}) {numbers.number(body, INT, depth)})" if type in NARROW else numbers.number(body, type, depth)


def as_whole(term: Term) -> str:
    if term.type is BOOLEAN:
        return f"({term} ? 1 : 0)"
    return f"Double.doubleToLongBits({term})" if term.type in (FLOAT, DOUBLE) else term.text


def read(body: Body, term: Term, depth: int = 3, once: bool = False) -> str:
    """Follows references as far as it can, since a load that ran too soon does harm only when its result is used as an
    address. With `once`, the term is not repeated."""
    dice, type = body.dice, term.type
    if not type.is_reference:
        if type is not BOOLEAN and dice.chance(0.35):  # an operation that depends on the type being right
            term = Term(f"({term} {dice.pick('/ 3', '/ 4', '% 5' if type in (INT, LONG) else '* 3', '- 1')})", type)
        return as_whole(term)
    if term.nullable and not body.risks(2):
        if once:
            return f"({term} == null ? 0 : 1)"
        return f"({term} == null ? 0 : {read(body, term._replace(nullable=False), depth)})"
    if type.element and (term.may_be_short or dice.chance(0.25)):
        return f"{term}.length"
    if type.is_a(FACE) and dice.chance(0.3 if type is FACE else 0.12):
        acts = body.world.may_dispatch and dice.chance(0.7) and body.spend(4)
        return f"{term}.act({body.varying()})" if acts else f"{term}.kind()"
    if type.fields and depth > 1 and not once and dice.chance(0.6 if term.uncast else 0.2):
        return f"({' + '.join(read(body, term.member(member), depth - 2) for member in type.fields)})"
    narrower = [other for other in body.world.subtypes(type) + body.world.late_classes if other.is_a(type)]
    narrower = [other for other in narrower if other is not type]
    inner = body.step(term) if depth > 0 and not (narrower and dice.chance(0.3)) else None
    if inner:
        return read(body, inner, depth - 1, once)
    tested = dice.among(narrower or [type])
    if once or depth <= 0 or dice.chance(0.5):
        return f"({term} instanceof {tested} ? {dice.between(1, 9)} : 0)"
    return f"({term} instanceof {tested} ? {read(body, term.cast(tested), depth - 1)} : -1)"
