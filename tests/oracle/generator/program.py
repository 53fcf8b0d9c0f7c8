"""Writes a whole program: its classes, its state, its methods, and what goes wrong in its later phases."""

from __future__ import annotations

from . import bytecode, expressions, references, slots, statements, vectors
from .model import BOOLEAN, BOXES, DOUBLE, FACE, FLOAT, INT, LONG, LONGEST_ARRAY, NARROW, NUMBERS, OBJECT, PRIMITIVES
from .model import STRING, Term, Type
from .scope import Body, Method, Slot, World

ENTRIES = 3  # as in Harness.java
POOL_SIZE = 4
HELPER_BUDGET, ENTRY_BUDGET = 50, 160
# Most programs run just long enough for lowered thresholds, and a few for the default ones.
SHORT_RUN, LONG_RUN = 256, 8192


class Program:
    def __init__(self, seed: int) -> None:
        self.world = World(seed)
        self.dice = self.world.dice
        self.static = "static " if self.world.is_static else ""
        self.lines: list[str] = []
        self.java = self.write()
        self.assembly = bytecode.write(f"Bytecode{seed}", self.dice) if self.world.uses_bytecode else ""

    def write(self) -> str:
        world = self.world
        self.plan_classes()
        self.write_state()
        for type in world.classes + world.late_classes:
            self.write_class(type)
        world.may_dispatch = True
        for number in range(self.dice.between(2, 4)):
            self.write_helper(f"helper{number}")
        if self.dice.chance(0.3):
            self.write_vector_helper()
        self.write_entries()
        self.write_upsets()
        if world.uses_lazy_class:
            self.write_lazy_class()
        if world.uses_account:
            self.write_account_class()
        name, rounds = f"Random{world.seed}", LONG_RUN if self.dice.chance(0.01) else SHORT_RUN
        copies = ", ".join([f"new {name}()"] * (1 if world.is_static else 3))
        self.lines += world.constants.values()
        self.lines.append(f'public static void main(String[] args) {{ run("{name}", {rounds}, {copies}); }}')
        return f"class {name} extends Harness {{\n" + "".join(f"  {line}\n" for line in self.lines) + "}\n"

    # Classes

    def plan_classes(self) -> None:
        """Fields differ between classes, so that one offset holds a number in one and a reference in another."""
        world, dice = self.world, self.dice
        for number in range(dice.between(3, 4)):
            parents = [type for type in world.classes if not type.is_final]
            parent = dice.among(parents) if parents and dice.chance(0.4) else None
            type = Type(f"C{number}", (parent or FACE,), is_final=number > 0 and dice.chance(0.4))
            is_record = type.is_final and not parent and dice.chance(0.6)
            type.fields = list(parent.fields if parent else [])
            primitives = dice.pick(PRIMITIVES, PRIMITIVES, (INT, FLOAT, *NARROW), (LONG, DOUBLE, FLOAT))
            for _ in range(1 if parent else dice.pick(1, 2, 3, 3, 4)):
                name = world.fresh_name("f")
                held = references.any_type(world) if dice.chance(0.3) else dice.among(primitives)
                if is_record:
                    type.fields.append(Term(f"{name}()", held))
                elif dice.chance(0.12):
                    type.fields.append(Term(name, type, writable=True, nullable=True))
                else:
                    type.fields.append(Term(name, held, writable=dice.chance(0.8)))
            world.classes.append(type)
        if dice.chance(0.4):
            parent = dice.among([type for type in world.classes if not type.is_final])
            world.late_classes.append(Type("Late", (parent,), fields=list(parent.fields)))
        others = [STRING, *BOXES, dice.among(PRIMITIVES).array, OBJECT.array]
        spare = dice.among(others if dice.chance(0.4) else world.classes)
        world.kinds = dice.source.sample([*world.classes, spare], POOL_SIZE)

    def write_class(self, type: Type) -> None:
        world, parent = self.world, type.supers[0]
        names = [member.text.removesuffix("()") for member in type.fields]
        parameters = ", ".join(f"{member.type} {name}" for member, name in zip(type.fields, names))
        kind = f"public int kind() {{ return {world.classes.index(type if type in world.classes else parent)}; }}"
        copy = "Object copy() { try { return clone(); } catch (CloneNotSupportedException e) { return null; } }"
        if type.fields[0].text != names[0]:
            self.lines.append(f"record {type}({parameters}) implements Face, Cloneable {{ {kind} {copy} }}")
            return
        own = type.fields[len(parent.fields) :]
        relation = "implements Cloneable," if parent is FACE else "extends"
        self.lines.append(f"{self.static}{'final ' * type.is_final}class {type} {relation} {parent} {{")
        for member in own:
            modifier = self.dice.pick(*[""] * 7, "volatile ") if member.writable else "final "
            self.lines.append(f"  {modifier}{member.type} {member};")
        stores = "".join(f" this.{member} = {member};" for member in own)
        self.lines.append(f"  {type}({parameters}) {{ super({', '.join(names[: len(parent.fields)])});{stores} }}")
        self.lines.append(f"  {kind} {copy if parent is FACE else ''}".rstrip())
        if type in world.late_classes or self.dice.chance(0.6):
            body = Body(world, INT, budget=4)
            body.terms += [Term("this", type), *type.fields]
            with body.braces(f"public {self.dice.pick('', '', '', 'synchronized ')}int act(int p)"):
                self.write_code(body, depth=0, count=self.dice.between(0, 1))
            self.lines += ["  " + line for line in body.lines]
        self.lines.append("}")

    def write_lazy_class(self) -> None:
        """Its initializer changes the program's state, runs the program's code, and may fail."""
        body = Body(self.world, INT, ENTRY_BUDGET)
        with body.braces("static class Lazy"):
            body.line("static int count; int own;")
            body.line("static int next(int p) { return count += p; }")
            with body.braces("static"):
                body.line("long sum = 0; intField++;")
                with body.braces(f"for (int k = 0; k < {self.dice.pick(1, 70)}; k++)"):
                    body.line("int p = k;")
                    body.observe("next(p) + new Lazy().own")
                    statements.call(body)
                body.line(f"if (sum != 0.5 && zero {self.dice.pick('==', '!=')} 0) throw new Failure();")
        self.lines += body.lines

    def write_account_class(self) -> None:
        self.lines += [
            f"{self.static}final class Account {{",
            "  int total;",
            "  int held() { return Thread.holdsLock(this) ? 7 : 3; }",
            "  synchronized int add(int p) { return total += phase == 2 ? held() : p / one; }",
            "  synchronized int twice(int p) { try { return add(p) + add(1); } catch (Exception e) { return 0; } }",
            "  synchronized int share(int p) { if ((p & 3) == 0) escaped = this; return add(p); }",
            "  synchronized int nest(int p) { synchronized (pool) { return add(p); } }",
            "}",
        ]

    # State

    def write_state(self) -> None:
        world, dice, static = self.world, self.dice, self.static
        numbers = [Term(f"{type}Field", type, writable=True) for type in (INT, LONG, FLOAT, DOUBLE)]
        objects = [Term(world.fresh_name("s"), references.any_type(world), writable=True) for _ in range(2)]
        long_array = Term("table", dice.among(PRIMITIVES).array)
        # `zero` and `one` hide constants from the compiler, and `reach` masks an index into `pool` or `faces`.
        self.lines += [
            "interface Face { int kind(); default int act(int p) { return p + kind(); } }",
            f"{static}int phase, reach, zero, one; {static}long hash; {static}Object escaped;",
            " ".join(f"{static}{term.type} {term};" for term in numbers + objects),
            f"{static}final Object[] pool = new Object[{POOL_SIZE}];",
            f"{static}final Face[] faces = new Face[{POOL_SIZE}];",
            f"{static}final {long_array.type} {long_array} = {long_array.type.allocation(LONGEST_ARRAY)};",
        ]
        constants = []
        if dice.chance(0.4):  # known to the compiler, but not to javac
            type = dice.among(PRIMITIVES)
            constants.append(Term("FIXED", type))
            initial = "FAR[1] > 0" if type is BOOLEAN else f"({type}) (FAR[1] * {dice.pick(-1, 3, 200, 70000)})"
            self.lines.append(f"static final {type} FIXED = {initial};")

        # It undoes the upsets, and the drift of all state towards NaN.
        body = Body(world, INT, budget=0)
        body.terms += numbers
        risk, world.risk = world.risk, 0
        with body.braces("void renew(int p, int now)"):
            body.line(f"phase = now; reach = {dice.pick('3', '3', 'now < 2 ? 1 : 3', 'now < 3 ? now & 1 : 3')};")
            body.line("one = 1; escaped = null; doubleField = floatField = p;")
            for place, kind in enumerate(world.kinds):
                body.line(f"pool[{place}] = {references.fresh(body, kind, -1)};")
            faces = [place for place, kind in enumerate(world.kinds) if kind.is_a(FACE)] * 2
            body.line(" ".join(f"faces[{k}] = (Face) pool[{faces[k]}];" for k in range(POOL_SIZE)))
            for term in objects:
                body.line(f"{term} = {references.fresh(body, term.type, -1)};")
        world.risk = risk
        self.lines += body.lines
        world.state = numbers + constants + [long_array] + objects

    def write_upsets(self) -> None:
        """Each breaks, for a few rounds, something that hot code has never seen broken."""
        world, dice = self.world, self.dice
        body = Body(world, INT, budget=0)
        with body.braces("void upset(int p)"), body.braces("switch (p % 4)"):
            for case in range(4):
                place = body.find(lambda term: term.writable and term.type.is_reference and dice.chance(0.6))
                if not place or dice.chance(0.4):
                    place = Term(*dice.pick(("pool[p & 1]", OBJECT), ("pool[0]", OBJECT), ("faces[p & 1]", FACE)))
                type = place.type
                values = ["null", "null", references.fresh(body, type, -1)]
                values += [references.fresh(body, late, -1) for late in world.late_classes if late.is_a(type)] * 4
                if type.element:
                    narrower = dice.among(world.subtypes(type.element) or [type.element]).array
                    values += [type.allocation(dice.between(0, 1)), references.fresh(body, narrower, -1)] * 2
                upset = "one = 0" if dice.chance(0.1) else f"{place} = {dice.among(values)}"
                body.line(f"case {case} -> {upset};")
        self.lines += body.lines

    # Methods

    def write_code(self, body: Body, depth: int, count: int) -> None:
        body.line("long sum = 0;")
        statements.statements(body, depth, count)
        self.finish_code(body)

    def finish_code(self, body: Body) -> None:
        """Reading the variables last keeps them alive through every guard."""
        for term in body.terms[len(self.world.state) :]:
            if term.text[0] == "v" and body.dice.chance(0.6):
                body.observe(expressions.read(body, term))
        body.line(statements.result(body))

    def write_helper(self, name: str) -> None:
        world, dice = self.world, self.dice
        result = references.any_type(world) if dice.chance(0.2) else dice.pick(*NUMBERS, *NUMBERS, *PRIMITIVES)
        body = Body(world, result, HELPER_BUDGET)
        parameters: list[Slot] = [slots.any_slot(body) for _ in range(dice.pick(1, 1, 2, 2, 3))]
        if dice.chance(0.04):  # more than go in registers
            parameters += [slots.plain(dice.pick(INT, DOUBLE, DOUBLE, LONG, FLOAT)) for _ in range(14)]
        names = [[world.fresh_name("v") for _ in slot.types] for slot in parameters]
        declared = [f", {type} {name}" for slot, own in zip(parameters, names) for type, name in zip(slot.types, own)]
        modifiers = self.static + dice.pick(*[""] * 9, "synchronized ")
        with body.braces(f"{modifiers}{result} {name}(int p{''.join(declared)})"):
            for slot, own in zip(parameters, names):
                slot.bind(body, own)
            body.line("long sum = 0;")
            recurs = dice.chance(0.06)
            if recurs:
                body.line(f"if ((p & 1) != 0) {name}({', '.join(['p - 1', *sum(names, [])])});")
            if body.promises:
                dice.pick(statements.guarded, *[statements.loop] * 2, *[statements.cases] * 2)(body, 1)
            statements.statements(body, 2, dice.pick(0, 0, 1, 2) if body.promises else dice.between(1, 2))
            self.finish_code(body)
        self.lines += body.lines
        world.methods.append(Method(name, result, parameters, body.cost * (1 + recurs)))

    def write_vector_helper(self) -> None:
        body = Body(self.world, LONG, budget=0)
        with body.braces(f"{self.static}long lanes(int p)"):
            body.line("long sum = 0;")
            for _ in range(3):
                vectors.plain_vector_loops(body)
            body.line("return sum;")
        self.lines += body.lines
        self.world.methods.append(Method("lanes", LONG, [], vectors.COST))

    def write_entries(self) -> None:
        """Each helper gets several callers, which share its profile."""
        world = self.world
        calls = world.methods * 2 + [self.dice.among(world.methods)]
        self.dice.source.shuffle(calls)
        for number in range(ENTRIES):
            body = Body(world, LONG, ENTRY_BUDGET)
            with body.braces(f"long entry{number}(int p)"):
                body.line("long sum = 0;")
                for _ in range(self.dice.between(0, 2)):
                    statements.declaration(body)
                for callee in calls[number::ENTRIES]:
                    body.cost += callee.cost
                    body.observe(expressions.read(body, slots.call_of(body, callee), once=True))
                statements.statements(body, 3, self.dice.between(1, 2))
                self.finish_code(body)
            self.lines += body.lines
        body = Body(world, LONG, budget=0)
        seen = [expressions.read(body, term) for term in world.state + [Term("escaped", OBJECT)]]
        self.lines.append(f"long audit(int p) {{ return hash + {' + '.join(seen)}; }}")
