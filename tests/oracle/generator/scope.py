"""What the rules know as they write: the program so far, and the method that they are in."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .dice import Dice
from .model import INT, Guard, Term, Type

PHASES = 4  # as in Harness.java


class Slot(NamedTuple):
    """A few variables that belong together, such as an array and its length, as parameters or as locals."""

    types: Sequence[Type]
    values: Callable[[Body], list[str]]
    bind: Callable[[Body, list[str]], None]  # brings the variables with these names into scope


class Method(NamedTuple):
    name: str
    result: Type
    slots: list[Slot]  # after the parameter `p`
    cost: int


class World:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.dice = Dice(random.Random(seed))
        self.risk = self.dice.pick(0.0, 0.0, 0.01, 0.04, 0.12)  # how often an operation is left free to throw
        # Otherwise all state is in an instance, and Harness runs several on threads.
        self.is_static = self.dice.chance(0.85)
        self.classes: list[Type] = []
        self.late_classes: list[Type] = []  # first loaded when the code is hot
        self.kinds: list[Type] = []  # the class of each object in `pool`
        self.state: list[Term] = []
        self.methods: list[Method] = []
        self.constants: dict[str, str] = {}  # declarations, by name
        self.may_dispatch = False  # not from `act` itself, which could then recur
        self.uses_lazy_class = self.uses_bytecode = self.uses_account = False
        self.names = 0

    def fresh_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def subtypes(self, type: Type) -> list[Type]:
        return [other for other in self.kinds + self.classes if other.is_a(type)]


class Body:
    """A method being written. Each has an int `p` that differs between calls, and adds what it sees to `sum`."""

    def __init__(self, world: World, result: Type, budget: int) -> None:
        self.world = world
        self.dice = Dice(world.dice.source)
        self.result = result
        self.budget = budget  # statements executed by one call, at most
        self.cost = 1
        self.repeats = 1  # how often the current statement runs in one call
        self.terms: list[Term] = list(world.state)
        self.counters = ["p"]  # ints that nothing assigns to
        self.indices: list[str] = []  # ints that are mostly small, and at times far outside any array
        self.promises: list[Callable[[], Guard]] = []  # guards that the slots in scope offer
        self.labels: list[str] = []
        self.lines: list[str] = []
        self.indent = 0

    def risks(self, factor: float = 1) -> bool:
        return self.dice.chance(self.world.risk * factor)

    def spend(self, cost: int) -> bool:
        affordable = self.cost + cost * self.repeats <= self.budget
        self.cost += cost * self.repeats * affordable
        return affordable

    def varying(self) -> str:
        """An int whose low bits take every value."""
        counter = self.dice.among(self.counters)
        return self.dice.pick(counter, counter, f"({counter} >> 1)", f"({counter} * 5 >> 2)", f"({counter} + phase)")

    def late(self) -> str:
        """A condition that first holds when the code is hot."""
        return self.dice.pick("phase > 1", f"phase == {PHASES - 1}", f"(phase & {self.varying()} & 2) != 0")

    def line(self, text: str) -> None:
        self.lines.append("  " * self.indent + text)

    def observe(self, number: str) -> None:
        self.line(self.dice.pick(f"sum += {number};", f"sum ^= {number};", f"sum = sum * 31 + {number};"))

    @contextmanager
    def knowing(self, terms: Sequence[Term] = ()) -> Iterator[None]:
        lists: list[list[Term] | list[str] | list[Callable[[], Guard]]]
        lists = [self.terms, self.counters, self.indices, self.promises, self.labels]
        sizes = [len(items) for items in lists]
        self.terms += terms
        yield
        for items, size in zip(lists, sizes):
            del items[size:]

    @contextmanager
    def braces(self, opening: str, terms: Sequence[Term] = (), closing: str = "}") -> Iterator[None]:
        self.line(opening + " {")
        self.indent += 1
        with self.knowing(terms):
            yield
        self.indent -= 1
        self.line(closing)

    def find(self, wanted: Callable[[Term], bool]) -> Term | None:
        """Walks from the terms in scope through fields and elements, preferring the newest."""
        for _ in range(5):
            term: Term | None = self.dice.recent(self.terms)
            while term and not wanted(term):
                term = self.step(term)
            if term:
                return term
        return None

    def find_number(self, type: Type, writable: bool = False) -> Term:
        found = self.find(lambda term: term.type is type and term.writable >= writable)
        return found or (Term("p", INT) if type is INT and not writable else Term(f"{type}Field", type, True))

    def step(self, term: Term) -> Term | None:
        if (term.nullable or term.may_be_short) and not self.risks():
            return None
        if term.type.element:
            return term.at(self.index())
        return term.member(self.dice.among(term.type.fields)) if term.type.fields else None

    def index(self) -> str:
        if self.risks():
            return self.dice.pick("phase", "2", "-1", *self.indices, *self.counters[1:])
        return self.dice.pick("0", "1", "0", "1", f"{self.varying()} & 1")
