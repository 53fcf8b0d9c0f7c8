"""Writes random Java programs for differential testing. A seed always gives the same program.

Usage: generate.py FOLDER FIRST_SEED COUNT

Each program is a class `Random<seed>`. `Batch` runs them all in one VM and prints a checksum for each.
Programs end because loops are counted and methods call only earlier ones; an estimate of cost keeps them short.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

NUMBERS = ["int", "int", "int", "long", "long", "double", "float"]
LITERALS = {
    "int": "0 1 -1 2 3 5 7 8 10 16 31 32 33 100 255 -128 65535 1000003 0x7fffffff 0x80000000".split(),
    "long": "0L 1L -1L 2L 7L 10L 63L 64L 0xffffffffL 0x80000000L 0x123456789abL Long.MAX_VALUE Long.MIN_VALUE".split(),
    "double": "0.0 -0.0 1.0 -1.0 0.5 2.0 3.75 0.1 1e10 -1e19 1e300 Double.NaN".split(),
    "float": "0f -0f 1f 2f 0.25f -7.5f 3e9f 1e38f Float.NaN".split(),
}
ELEMENTS = {"int": ["int", "int", "byte", "char", "short"], "long": ["long"], "double": ["double"], "float": ["float"]}
EXCEPTIONS = [
    "Failure",
    "ArithmeticException",
    "NullPointerException",
    "IndexOutOfBoundsException",
    "ClassCastException",
    "RuntimeException",
    "RuntimeException",
]
PHASES = 4
METHOD_BUDGET = 1500  # statements executed by one call, at most
PROGRAM_BUDGET = 400_000

SUPPORT = """\
  static final class Failure extends RuntimeException { Failure() { super(null, null, false, false); } }
  interface Face { int act(int x); }
  static int phase, intField = 1;
  static long longField = 2, hash;
  static double doubleField = 3;
  static float floatField = 4;
  static int[] ints = new int[8];
  static byte[] bytes = new byte[8];
  static char[] chars = new char[8];
  static short[] shorts = new short[8];
  static long[] longs = new long[8];
  static double[] doubles = new double[8];
  static float[] floats = new float[8];
  static Node0[] nodes = new Node0[8];
  static Node0 nodeField;
  static void mix(long value) { hash = hash * 31 + value + (hash >>> 50); }
  static void mix(double value) { mix(Double.doubleToLongBits(value)); }
  static void mix(Node0 node) { mix(node == null ? 0 : node.intField + node.longField); }
"""


class Method(NamedTuple):
    name: str
    result: str
    parameters: list[str]
    cost: int


class Variable(NamedTuple):
    name: str
    type: str
    writable: bool = True


class Program:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.classes = self.random.randint(2, 6)
        self.risk = self.random.choice([0.0, 0.02, 0.05, 0.15])  # how often an operation is left free to throw
        self.methods: list[Method] = []
        self.lines: list[str] = []
        self.indent = 1
        self.names = 0
        # The method being written.
        self.variables: list[Variable] = []
        self.loops: list[str] = []
        self.result = "int"
        self.cost = 0
        self.repeats = 1  # how often the current statement runs in one call
        self.virtual_calls = False

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def node_class(self) -> str:
        return f"Node{self.random.randrange(self.classes)}"

    def affordable(self, cost: int) -> bool:
        return self.cost + cost * self.repeats <= METHOD_BUDGET

    def line(self, text: str) -> None:
        self.lines.append("  " * self.indent + text)

    @contextmanager
    def braces(self, opening: str, closing: str = "}") -> Iterator[None]:
        self.line(opening + " {")
        self.indent += 1
        visible = len(self.variables)
        yield
        del self.variables[visible:]
        self.indent -= 1
        self.line(closing)

    # Expressions

    def variable(self, type: str, writing: bool = False) -> str:
        names = [v.name for v in self.variables if v.type == type and (v.writable or not writing)]
        return self.pick(*names) if names and self.chance(0.9) else "nodeField" if type == "Node0" else f"{type}Field"

    def index(self, depth: int) -> str:
        counters = [v.name for v in self.variables if not v.writable]
        if counters and self.chance(0.5):
            return self.pick(*counters) + (self.pick(" + 1", " - 1", " + phase") if self.chance(self.risk * 3) else "")
        return f"({self.value('int', depth)} & 7)" + (" + phase / 2" if self.chance(self.risk) else "")

    def place(self, type: str, depth: int) -> str:
        if depth <= 0 or self.chance(0.6):
            return self.variable(type, writing=True)
        if self.chance(0.5):
            return f"{self.node(depth - 1)}.{'link' if type == 'Node0' else type + 'Field'}"
        return f"{'node' if type == 'Node0' else self.pick(*ELEMENTS[type])}s[{self.index(depth - 1)}]"

    def node(self, depth: int) -> str:
        kind = self.random.randrange(10 if depth > 0 else 6)
        if kind < 4:
            return self.variable("Node0")
        if kind < 6:
            return f"new {self.node_class()}({self.value('int', depth - 1)})"
        if kind == 6:
            return f"({self.condition(depth - 1)} ? {self.node(depth - 1)} : {self.node(depth - 1)})"
        if kind == 7:
            return f"{self.node(depth - 1)}.link"
        if self.chance(self.risk * 2):
            return self.pick(
                f"(phase > 1 ? null : {self.node(0)})", f"((Node0) ({self.node_class()}) (Face) {self.node(0)})"
            )
        return f"nodes[{self.value('int', depth - 1)} & (1 << phase) - 1]"  # more classes in each phase

    def condition(self, depth: int) -> str:
        kind = self.random.randrange(10 if depth > 0 else 7)
        relation = self.pick("<", "<=", ">", ">=", "==", "!=")
        if kind < 3:
            type = self.pick(*NUMBERS)
            return f"{self.value(type, depth - 1)} {relation} {self.value(type, depth - 1)}"
        if kind == 3:
            return f"({self.value('int', depth - 1)} & {self.pick('1', '3', '15', '63')}) {self.pick('==', '!=')} 0"
        if kind == 4:
            return f"phase {relation} {self.random.randrange(PHASES)}"
        if kind == 5:
            return f"(Face) {self.node(depth - 1)} instanceof {self.node_class()}"
        if kind == 6:
            return f"(Face) {self.node(depth - 1)} {self.pick('==', '!=')} {self.pick('null', self.variable('Node0'))}"
        if kind == 7:
            return f"!({self.condition(depth - 1)})"
        return f"({self.condition(depth - 1)} {self.pick('&&', '||')} {self.condition(depth - 1)})"

    def call(self, type: str, depth: int) -> str:
        if type == "int" and self.virtual_calls and self.chance(0.5):
            self.cost += 10 * self.repeats
            receiver = self.node(depth)
            return f"{self.pick(receiver, f'((Face) {receiver})')}.act({self.value('int', depth)})"
        callees = [m for m in self.methods if self.affordable(m.cost)]
        if not callees:
            return self.variable(type)
        callee = self.random.choice(callees)
        self.cost += callee.cost * self.repeats
        return f"(({type}) {callee.name}({', '.join(self.value(p, depth - 1) for p in callee.parameters)}))"

    def arithmetic(self, type: str, depth: int) -> str:
        whole = type in ("int", "long")
        operator = self.pick(*"+ + - - * / %".split(), *("& | ^ << >> >>>".split() if whole else []))
        right = self.value("int" if operator[0] in "<>" else type, depth)
        if whole and operator in "/%" and not self.chance(self.risk):
            right = self.pick(f"({right} | 1)", self.pick(*LITERALS[type][1:]))
        if not whole and operator == "%":
            operator = "*" if self.chance(0.8) else operator
        return f"({self.value(type, depth)} {operator} {right})"

    def value(self, type: str, depth: int) -> str:
        if type == "Node0":
            return self.node(depth)
        if depth <= 0 or self.chance(0.15):
            return self.variable(type) if self.chance(0.75) else f"({self.pick(*LITERALS[type])})"
        depth -= 1
        kind = self.random.randrange(18)
        if kind < 8:
            return self.arithmetic(type, depth)
        if kind < 10:
            return self.place(type, depth + 1) if type != "int" else f"(+{self.place(type, depth + 1)})"
        if kind < 12:
            return self.call(type, depth)
        if kind == 12:
            return f"({self.condition(depth)} ? {self.value(type, depth)} : {self.value(type, depth)})"
        if kind < 15:
            return f"(({type}) ({self.pick(*ELEMENTS[type])}) {self.value(self.pick(*NUMBERS), depth)})"
        if kind == 15:
            return f"({self.pick('-', 'Math.abs')}({self.value(type, depth)}))"
        if kind == 16:
            return f"Math.{self.pick('min', 'max')}({self.value(type, depth)}, {self.value(type, depth)})"
        return f"({self.variable(type, writing=True)}{self.pick('++', '--')})"

    # Statements

    def declaration(self, depth: int) -> None:
        variable = Variable(self.fresh("v"), self.pick(*NUMBERS, "Node0", "Node0"))
        self.line(f"{variable.type} {variable.name} = {self.value(variable.type, 2)};")
        self.variables.append(variable)

    def assignment(self, depth: int) -> None:
        type = self.pick(*NUMBERS, "Node0")
        place = self.place(type, 2)
        plain = type == "Node0" or (self.chance(0.4) and "[" not in place)
        self.line(f"{place} {'=' if plain else self.pick('+=', '-=', '+=', '*=')} {self.value(type, 3)};")

    def swap(self, depth: int) -> None:
        type = self.pick(*NUMBERS, "Node0")
        a, b, held = self.variable(type, writing=True), self.variable(type, writing=True), self.fresh("t")
        self.line(f"{type} {held} = {a}; {a} = {b}; {b} = {held};")

    def observation(self, depth: int) -> None:
        self.line(f"mix({self.value(self.pick(*NUMBERS), 2)});")

    def jump(self, depth: int) -> None:
        exits = [f"{verb} {label}" for label in self.loops for verb in ("break", "continue")]
        exits.append("throw new Failure()" if self.chance(self.risk * 4) else f"return {self.value(self.result, 1)}")
        self.line(f"if ({self.condition(1)} && {self.condition(0)}) {self.pick(*exits)};")

    def branch(self, depth: int) -> None:
        self.block(f"if ({self.condition(2)})", depth)
        if self.chance(0.5):
            self.block("else", depth)

    def loop(self, depth: int) -> None:
        label, i = self.fresh("loop"), self.fresh("i")
        most = self.random.choice([2, 3, 5, 8])
        if not self.affordable(most * 5):
            return self.assignment(depth)
        limit = self.pick(str(most), f"({self.variable('int')} & {most - 1})", f"{most} * phase / {PHASES - 1}")
        style = self.random.randrange(5)
        closing = "}"
        if style < 2:
            bound = "ints.length" if most == 8 else limit
            opening = f"{label}: for (int {i} = 0; {i} < {bound}; {i} += {self.pick('1', '1', '1', '2', '3')})"
        elif style == 2:
            opening = f"{label}: for (int {i} = {limit} - 1; {i} >= 0; {i}--)"
        elif style == 3:
            opening = f"int {i} = -1; {label}: while (++{i} < {limit})"
        else:
            opening, closing = f"int {i} = 0; {label}: do", f"}} while (++{i} < {limit});"
        self.repeats *= most
        self.loops.append(label)
        with self.braces(opening, closing):
            self.variables.append(Variable(i, "int", writable=False))
            self.statements(depth)
        self.loops.pop()
        self.repeats //= most

    def switch(self, depth: int) -> None:
        stride = self.random.choice([1, 1, 1000])
        labels = [f"case {key * stride}:" for key in self.random.sample(range(-2, 8), self.random.randint(1, 6))]
        if self.chance(0.6):
            labels.insert(self.random.randint(0, len(labels)), "default:")
        key = self.pick(f"{self.value('int', 1)} % 8", f"({self.value('int', 1)} & 3) + phase")
        with self.braces(f"switch (({key}) * {stride})"):
            for label in labels:
                self.block(label, depth - 1)
                if self.chance(0.7):
                    self.line("break;")

    def guarded(self, depth: int) -> None:
        self.block("try", depth)
        catches = self.chance(0.8)
        if catches:
            self.block(f"catch ({self.pick(*EXCEPTIONS)} {self.fresh('e')})", depth - 1)
        if not catches or self.chance(0.3):
            self.block("finally", 0)

    def locked(self, depth: int) -> None:
        self.block(f"synchronized ({self.node(1)})", depth)

    def block(self, opening: str, depth: int) -> None:
        with self.braces(opening):
            self.statements(depth)

    def statements(self, depth: int, least: int = 1) -> None:
        kinds = [self.assignment] * 5 + [self.declaration] * 2
        kinds += [self.swap, self.observation, self.jump]
        if depth > 0:
            kinds += [self.branch] * 3 + [self.loop] * 4 + [self.guarded] * 2 + [self.switch, self.locked]
        for _ in range(self.random.randint(least, least + 2)):
            self.cost += self.repeats
            self.random.choice(kinds)(depth - 1)

    # Declarations

    def method(self, heading: str, result: str, parameters: list[str], depth: int) -> None:
        self.result, self.cost = result, 1
        self.variables = [Variable(self.fresh("p"), type) for type in parameters]
        with self.braces(f"{heading}({', '.join(f'{v.type} {v.name}' for v in self.variables)})"):
            for _ in range(self.random.choice([0, 2, 4, 14]) if depth > 1 else 0):
                self.declaration(0)
            self.statements(depth, least=depth)
            for variable in self.variables:
                if depth > 1 and self.chance(0.7):
                    self.line(f"mix({variable.name});")
            self.line(f"return {self.value(result, 2)};")

    def hierarchy(self) -> None:
        with self.braces("static class Node0 implements Face"):
            self.line("int intField; long longField; double doubleField; float floatField; Node0 link;")
            self.line("Node0(int x) { intField = x; link = nodeField == null ? this : nodeField.link; }")
            self.method("public int act", "int", ["int"], 0)
        for number in range(1, self.classes):
            with self.braces(f"static class Node{number} extends Node{self.random.randrange(number)}"):
                self.line(f"Node{number}(int x) {{ super(x + {number}); }}")
                if self.chance(0.8):
                    self.method(f"public {self.pick('', '', '', 'synchronized ')}int act", "int", ["int"], 1)

    def driver(self) -> None:
        roots = self.methods[-3:]
        rounds = min(3000, PROGRAM_BUDGET // PHASES // sum(root.cost + 5 for root in roots))
        arguments = {
            "int": ["i", "i * 40503 ^ phase", "i & 7"],
            "long": ["hash", "i"],
            "double": ["i / 3.0"],
            "float": ["i - 9.5f"],
            "Node0": ["nodes[i & (1 << phase) - 1]"],
        }
        with self.braces("static long run()"):
            with self.braces(f"for (phase = 0; phase < {PHASES}; phase++)"):
                with self.braces(f"for (int i = 0; i < {rounds}; i++)"):
                    with self.braces("if (i % 16 == 0)"):  # undoes the drift of all state towards null and NaN
                        self.line("nodeField = null; doubleField = floatField = i;")
                        self.line("for (int k = 0; k < 8; k++) {")
                        self.line("  mix(nodes[k]); mix(ints[k] + bytes[k] + chars[k] + shorts[k] + longs[k]);")
                        self.line("  mix(doubles[k] + floats[k]); doubles[k] = floats[k] = k;")
                        self.line("}")
                        self.line(" ".join(f"nodes[{k}] = new {self.node_class()}(i);" for k in range(8)))
                        self.line("nodeField = nodes[0];")
                    for root in roots:
                        call = f"{root.name}({', '.join(self.pick(*arguments[type]) for type in root.parameters)})"
                        self.line(f"try {{ mix({call}); }}")
                        self.line("catch (RuntimeException e) { mix(e.getClass().getName().length()); }")
            self.line("return hash + intField + longField;")

    def source(self) -> str:
        self.hierarchy()
        self.virtual_calls = True
        for number in range(self.random.randint(3, 6)):
            result = self.pick(*NUMBERS)
            parameters = ["int"] + [self.pick(*NUMBERS, "Node0") for _ in range(self.random.choice([0, 1, 2, 3, 10]))]
            self.method(f"static {result} method{number}", result, parameters, self.random.randint(1, 3))
            self.methods.append(Method(f"method{number}", result, parameters, self.cost))
        self.driver()
        self.line("public static void main(String[] args) { System.out.println(run()); }")
        return f"class Random{self.seed} {{\n{SUPPORT}" + "\n".join(self.lines) + "\n}\n"


def main(folder: Path, first: int, count: int) -> None:
    seeds = range(first, first + count)
    for seed in seeds:
        (folder / f"Random{seed}.java").write_text(Program(seed).source())
    runs = "".join(f'    System.out.print("Random{seed} "); Random{seed}.main(args);\n' for seed in seeds)
    (folder / "Batch.java").write_text(f"class Batch {{\n  public static void main(String[] args) {{\n{runs}  }}\n}}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
