"""Rules for expressions of type int, long, float and double."""

from __future__ import annotations

from collections.abc import Callable

from . import expressions, guards, library, references, slots
from .dice import Rules
from .model import DOUBLE, FLOAT, INT, LONG, NARROW, NUMBERS, Term, Type
from .scope import Body

LITERALS = {
    INT: "0 1 -1 2 3 4 5 7 8 10 16 31 32 33 100 255 -128 65535 1000003 0x7fffffff 0x80000000".split(),
    LONG: "0L 1L -1L 2L 7L 10L 63L 64L 255L 0xffffffffL 0x80000000L 0x123456789abL -1L>>>1 1L<<63".split(),
    DOUBLE: "0.0 -0.0 1.0 -1.0 0.5 2.0 3.75 0.1 1e10 -1e19 1e300 4.9e-324 0.0/0 1.0/0".split(),
    FLOAT: "0f -0f 1f 2f 0.25f -7.5f 3e9f 1e38f 0f/0 -1f/0".split(),
}

rule: Rules[Callable[[Body, Type, int], str | None]] = Rules()


def number(body: Body, type: Type, depth: int) -> str:
    while depth > 0 and body.dice.chance(0.88):
        if text := body.dice.rule(rule)(body, type, depth - 1):
            return text
    if body.dice.chance(0.75):
        return body.find_number(type).text
    return literal(body, type) if body.dice.chance(0.7) else f"(({type}) {body.varying()})"


def literal(body: Body, type: Type, first: int = 0) -> str:
    return f"({body.dice.among(LITERALS[type][first:])})"


def whole(body: Body, depth: int) -> str:
    """Any number, as an int or long that tells NaN and -0.0 from the rest."""
    type = body.dice.among(NUMBERS)
    return expressions.as_whole(Term(number(body, type, depth), type))


@rule(7, always=True)
def arithmetic(body: Body, type: Type, depth: int) -> str:
    operators = "+ + - - * & | ^" if type in (INT, LONG) else "+ + + - - - * * * / / %"
    return f"({number(body, type, depth)} {body.dice.among(operators.split())} {number(body, type, depth)})"


@rule(2)
def division(body: Body, type: Type, depth: int) -> str | None:
    if type not in (INT, LONG):
        return None
    if body.dice.chance(0.55):
        divisor = literal(body, type, first=0 if body.risks() else 1)
    else:
        odd = f"({number(body, type, 0)} | 1)"
        divisor = number(body, type, depth) if body.risks(2) else body.dice.pick("one", odd)
    return f"({number(body, type, depth)} {body.dice.pick('/', '%')} {divisor})"


@rule(2)
def shift(body: Body, type: Type, depth: int) -> str | None:
    if type not in (INT, LONG):
        return None
    if body.dice.chance(0.25):
        x, distance = body.find_number(type), body.dice.between(1, 31)
        other = body.dice.pick(x, x, x, body.find_number(type))
        halves = [f"{x} << {distance}", f"{other} >>> {body.dice.pick(-distance, -distance, distance, 'p')}"]
        return f"({' | '.join(halves[:: body.dice.pick(1, -1)])})"
    return f"({number(body, type, depth)} {body.dice.pick('<<', '>>', '>>>')} {number(body, INT, 0)})"


@rule(2)
def bounded(body: Body, type: Type, depth: int) -> str | None:
    """A chain of operations on constants, whose range the compiler can work out."""
    if type not in (INT, LONG):
        return None
    text = number(body, INT, depth)
    for _ in range(body.dice.between(1, 3)):
        operator = body.dice.pick("&", "&", "%", "/", ">>", ">>>", "<<", "+", "-", "*")
        text = f"({text} {operator} {body.dice.pick(1, 2, 3, 7, 8, 24, 31, 255, 65535, -1, -4)})"
    return text if type is INT else f"((long) {text} {body.dice.pick('/', '%', '&', '+')} {literal(body, LONG, 1)})"


@rule(2)
def conversion(body: Body, type: Type, depth: int) -> str:
    through = f"({body.dice.among(NARROW)}) " if body.dice.chance(0.4) else ""
    return f"(({type}) {through}{number(body, body.dice.among(NUMBERS), depth)})"


@rule(0.7)
def hidden_constant(body: Body, type: Type, depth: int) -> str | None:
    """Operands that javac leaves alone and the compiler folds."""
    if type not in (INT, LONG):
        return None
    operator = body.dice.among("+ - * / % & | ^ << >> >>>".split())
    return f"(same({literal(body, type)}) {operator} same({literal(body, type, first=0 if body.risks(2) else 1)}))"


@rule(0.5)
def negation(body: Body, type: Type, depth: int) -> str:
    return f"(-{number(body, type, depth)})"


@rule(1.5)
def choice(body: Body, type: Type, depth: int) -> str:
    return f"({guards.condition(body, depth)} ? {number(body, type, depth)} : {number(body, type, 0)})"


@rule(2)
def guarded(body: Body, type: Type, depth: int) -> str:
    guard = guards.guard(body)
    with body.knowing(guard.terms):
        safe = expressions.read(body, guard.terms[-1]) if guard.terms else number(body, type, depth)
    return f"({guard.test} ? ({type}) {safe} : {number(body, type, 0)})"


@rule(3, always=True)
def reading(body: Body, type: Type, depth: int) -> str:
    if body.dice.chance(0.75):
        return f"(({type}) {expressions.read(body, body.dice.recent(body.terms))})"
    source = references.any_type(body.world)
    unnamed = Term(f"(({source}) {references.reference(body, source, depth + 1)})", source)
    return f"(({type}) {expressions.read(body, unnamed, once=True)})"


@rule(1)
def side_effect(body: Body, type: Type, depth: int) -> str:
    place = body.find_number(type, writable=True)
    return f"({place}{body.dice.pick('++', '--', ' = ' + number(body, type, depth), ' += ' + number(body, type, 0))})"


@rule(3)
def call(body: Body, type: Type, depth: int) -> str | None:
    result = slots.call(body)
    return f"(({type}) {expressions.read(body, result, once=True)})" if result else None


@rule(1.5)
def intrinsic(body: Body, type: Type, depth: int) -> str:
    return library.intrinsic(body, type, depth)


@rule(0.7)
def unsafe_read(body: Body, type: Type, depth: int) -> str | None:
    access = library.unsafe_access(body, writes=False)
    return f"(({type}) {access})" if access else None


@rule(0.3)
def first_use_of_class(body: Body, type: Type, depth: int) -> str | None:
    if not body.world.is_static:
        return None
    body.world.uses_lazy_class = True
    use = body.dice.pick(
        "Lazy.count++",
        "Lazy.next(p)",
        "new Lazy().own++",
        "new Lazy[p & 1].length",
        "new Lazy[2][p & 3][1].length",
        "Lazy.class.getName().length()",
        "(pool[0] instanceof Lazy ? 1 : 2)",
    )
    return f"({body.late()} ? ({type}) {use} : {number(body, type, depth)})"


@rule(0.3)
def assembled(body: Body, type: Type, depth: int) -> str | None:
    if not body.spend(40):
        return None
    body.world.uses_bytecode = True
    arguments = ", ".join(number(body, parameter, 0) for parameter in (INT, LONG, FLOAT, DOUBLE))
    return f"(({type}) Bytecode{body.world.seed}.run({body.varying()}, {arguments}))"


@rule(0.08)
def lambda_call(body: Body, type: Type, depth: int) -> str:
    function = body.dice.pick("x -> x * p", "x -> x / one", "x -> phase > 1 ? x : p", "Math::abs")
    return f"(({type}) ((java.util.function.IntUnaryOperator) {function}).applyAsInt({number(body, INT, depth)}))"
