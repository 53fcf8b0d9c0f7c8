"""Kinds of parameter and local variable, and calls that fill them.

Several kinds come with a second variable that says what is safe to do with the first. The compiler cannot see that the
two agree, so a method that serves several callers is inlined with code that would fail for this one.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import cycle

from . import expressions, guards, references
from .dice import Rules
from .model import BOOLEAN, FACE, INT, NARROW, NUMBERS, OBJECT, PRIMITIVES, Guard, Term, Type
from .scope import Body, Method, Slot

# Ways to hand an object over: the type, how to wrap the object, and how to get it back.
CARRIERS = [
    (OBJECT, "{}", "{}"),
    (Type("Box"), "new Box({})", "{}.item"),
    (Type("Box"), "new Box({})", "{}.item()"),
    (Type("Box"), "new Box(new Box({}))", "((Box) {}.item).item"),
    (Type("Pair"), "new Pair(p, {})", "{}.item()"),
    (OBJECT.array, "(new Object[] {{{}}})", "{}[0]"),
]
ROUND_TRIPS = [unwrap.format(wrap) for _, wrap, unwrap in CARRIERS[1:]]

rule: Rules[Callable[[Body], Slot]] = Rules()


def any_slot(body: Body) -> Slot:
    return body.dice.rule(rule)(body)


def call(body: Body, result: Type | None = None) -> Term | None:
    callees = [method for method in body.world.methods if result is None or method.result.is_a(result)]
    callee = body.dice.among(callees) if callees else None
    return call_of(body, callee) if callee and body.spend(callee.cost) else None


def call_of(body: Body, callee: Method) -> Term:
    arguments = [body.varying()] + [value for slot in callee.slots for value in slot.values(body)]
    return Term(f"{callee.name}({', '.join(arguments)})", callee.result)


def plain(type: Type) -> Slot:
    return Slot(
        [type],
        lambda body: [expressions.value(body, type, body.dice.between(0, 1))],
        lambda body, names: body.terms.append(Term(names[0], type, writable=True)),
    )


@rule(3, always=True)
def number(body: Body) -> Slot:
    return plain(body.dice.pick(*NUMBERS, *NUMBERS, *NARROW, BOOLEAN))


@rule(4)
def reference(body: Body) -> Slot:
    return plain(references.any_type(body.world))


@rule(1)
def index(_: Body) -> Slot:
    return Slot([INT], lambda body: [f"FAR[{body.varying()} & 7]"], lambda body, names: body.indices.append(names[0]))


@rule(1.5)
def optional(declaring: Body) -> Slot:
    type = references.any_type(declaring.world)

    def values(body: Body) -> list[str]:
        if body.dice.chance(0.25):
            return [body.dice.pick("null", "new Box(null).item").replace("new", f"({type}) new"), "zero != 0"]
        present = body.dice.pick(f"({body.varying()} & 3) != 0", f"!({body.late()})", "zero == 0")
        return [f"({present} ? {references.reference(body, type, 0)} : null)", present]

    def bind(body: Body, names: list[str]) -> None:
        body.terms.append(Term(names[0], type, nullable=True))
        tests = (names[1], f"{names[0]} != null")
        body.promises.append(lambda: Guard(body.dice.among(tests), [Term(names[0], type)]))

    return Slot([type, BOOLEAN], values, bind)


@rule(3)
def sized(declaring: Body) -> Slot:
    world = declaring.world
    type = declaring.dice.pick(OBJECT, OBJECT, FACE, *world.classes[:2], declaring.dice.among(PRIMITIVES)).array

    def values(body: Body) -> list[str]:
        length = body.dice.pick(f"({body.varying()} & 7)", f"({body.varying()} & 5)", f"({body.varying()} & 1) * 6")
        if body.dice.chance(0.2):
            length = body.dice.pick("0", "1", "5", "-1" if body.risks() else "2")
        hidden = " + zero" if body.dice.chance(0.25) else ""
        return [references.of_length(body, type, length, 0), length + hidden]

    def bind(body: Body, names: list[str]) -> None:
        array = Term(names[0], type, may_be_short=True)
        body.terms.append(array)
        body.promises.append(lambda: guards.long_enough(body, array, body.dice.pick(names[1], f"{array}.length")))

    return Slot([type, INT], values, bind)


@rule(3, always=True)
def tagged(declaring: Body) -> Slot:
    """An object, and its class as a place in World.kinds."""
    carrier, wrap, unwrap = declaring.dice.among(CARRIERS)
    kinds = declaring.world.kinds
    pooled_shares = cycle([0.8, 0.1, 0.1])  # one caller shows the profile every class, and the others pass just one

    def values(body: Body) -> list[str]:
        if body.dice.chance(next(pooled_shares)):
            place = f"{body.varying()} & reach"
            return [wrap.format(f"pool[{place}]"), place]
        tag = body.dice.between(0, len(kinds) - 1)
        return [wrap.format(references.fresh(body, kinds[tag], 1)), f"{tag}{body.dice.pick('', *[' + zero'] * 5)}"]

    def bind(body: Body, names: list[str]) -> None:
        item = Term(unwrap.format(names[0]), OBJECT)

        tags = cycle(body.dice.source.sample(range(len(kinds)), len(kinds)))

        def promise() -> Guard:
            tag = next(tags)
            return Guard(f"{names[1]} == {tag}", [item.cast(kinds[tag])])

        body.terms.append(item)
        body.promises.append(promise)

    return Slot([carrier, INT], values, bind)
