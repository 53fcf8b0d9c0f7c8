"""Java's types, and the values that a program can name."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

# Arrays have at least this many elements, unless their Term says otherwise, and at most LONGEST_ARRAY.
SHORTEST_ARRAY, LONGEST_ARRAY = 2, 12


@dataclass(eq=False)
class Type:
    name: str
    supers: tuple[Type, ...] = ()
    element: Type | None = None
    fields: list[Term] = field(default_factory=list)  # inherited ones first, as the constructor takes them
    is_final: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def is_reference(self) -> bool:
        return self is OBJECT or bool(self.supers)

    @cached_property
    def array(self) -> Type:
        return Type(f"{self}[]", (OBJECT,), self)

    def is_a(self, other: Type) -> bool:
        if self.element and other.element:
            return self.element.is_a(other.element)
        return self is other or any(parent.is_a(other) for parent in self.supers)

    def allocation(self, length: object) -> str:
        """Of an array type."""
        return "new " + self.name.replace("[]", f"[{length}]", 1)


class Term(NamedTuple):
    """An expression without side effects: a variable, a field, an element, or a cast of one."""

    text: str
    type: Type
    writable: bool = False
    nullable: bool = False
    may_be_short: bool = False  # an array below SHORTEST_ARRAY
    uncast: str | None = None  # what it is a cast of

    def __str__(self) -> str:
        return self.text

    def member(self, member: Term) -> Term:
        return member._replace(text=f"{self}.{member}")

    def at(self, index: object) -> Term:
        assert self.type.element
        return Term(f"{self}[{index}]", self.type.element, writable=True)

    def cast(self, type: Type) -> Term:
        return Term(f"(({type}) {self})", type, uncast=self.text)


class Guard(NamedTuple):
    """A condition, and the terms that are safe only where it holds."""

    test: str
    terms: list[Term]


INT, LONG, FLOAT, DOUBLE = map(Type, ("int", "long", "float", "double"))
BYTE, SHORT, CHAR, BOOLEAN = map(Type, ("byte", "short", "char", "boolean"))
NUMBERS = (INT, INT, INT, LONG, LONG, DOUBLE, FLOAT)
NARROW = (BYTE, SHORT, CHAR)
PRIMITIVES = (*NUMBERS, *NARROW, BOOLEAN)

OBJECT = Type("Object")
FACE = Type("Face", (OBJECT,))  # the interface of all the program's classes
STRING = Type("String", (OBJECT,), fields=[Term("length()", INT), Term("hashCode()", INT)], is_final=True)
BOXES = {
    Type(name, (OBJECT,), fields=[Term(f"{primitive}Value()", primitive)], is_final=True): primitive
    for name, primitive in (("Integer", INT), ("Long", LONG), ("Double", DOUBLE))
}
