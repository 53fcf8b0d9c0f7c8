"""Random choices, and sets of weighted rules to choose among."""

import random
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

T = TypeVar("T")
Rule = TypeVar("Rule")


class Rules(Generic[Rule]):
    """The ways to write one kind of thing. Used as a decorator, it adds a rule with a weight."""

    def __init__(self) -> None:
        self.rules: list[tuple[Rule, float, bool]] = []

    def __call__(self, weight: float, always: bool = False) -> Callable[[Rule], Rule]:
        def add(rule: Rule) -> Rule:
            self.rules.append((rule, weight, always))
            return rule

        return add


class Dice:
    """Each Dice drops some rules and favours others (swarm testing), since one feature often hides another: a single
    call in a loop keeps every load from being hoisted."""

    def __init__(self, source: random.Random) -> None:
        self.source = source
        self.weights: dict[object, list[float]] = {}

    def chance(self, probability: float) -> bool:
        return self.source.random() < probability

    def between(self, least: int, most: int) -> int:
        return least + int(self.source.random() * (most - least + 1))

    def among(self, options: Sequence[T]) -> T:
        return options[int(self.source.random() * len(options))]

    def pick(self, *options: T) -> T:
        return self.among(options)

    def recent(self, options: Sequence[T]) -> T:
        """Prefers the last ones."""
        return options[-1 - int(self.source.random() ** 2.5 * len(options))]

    def rule(self, rules: Rules[Rule]) -> Rule:
        if rules not in self.weights:
            favour = [weight * (1 if always else self.pick(0, 0, 1, 1, 3)) for _, weight, always in rules.rules]
            self.weights[rules] = list(accumulate(favour))
        return self.source.choices(rules.rules, cum_weights=self.weights[rules])[0][0]
