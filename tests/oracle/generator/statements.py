"""Rules for statements. One that returns False has written nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from . import expressions, guards, library, loops, numbers, references, slots, vectors
from .dice import Rules
from .model import BOOLEAN, BOXES, DOUBLE, INT, LONG, NARROW, NUMBERS, Guard, Term
from .scope import Body, Slot

CAUGHT = """Failure ArithmeticException NullPointerException IndexOutOfBoundsException ClassCastException
    ArrayStoreException NoClassDefFoundError RuntimeException RuntimeException RuntimeException""".split()

simple: Rules[Callable[[Body], bool]] = Rules()
compound: Rules[Callable[[Body, int], bool]] = Rules()


def statements(body: Body, depth: int, count: int) -> None:
    while count > 0:
        body.cost += body.repeats
        if depth > 0 and body.dice.chance(0.55):
            count -= body.dice.rule(compound)(body, depth - 1)
        else:
            count -= body.dice.rule(simple)(body)


def block(body: Body, opening: str, depth: int, terms: Sequence[Term] = ()) -> None:
    with body.braces(opening, terms):
        if terms:
            use(body, terms[-1])
        statements(body, depth, body.dice.pick(0, 0, 1) if terms else body.dice.pick(1, 1, 2))


def use(body: Body, term: Term) -> None:
    roll = body.dice.between(0, 9)
    if roll < 2 and term.writable:
        assign(body, term)
        return
    if roll < 1 and term.uncast:
        # Read back from memory, where a cast or the check of an array store has vouched for its class.
        cell = body.find(lambda other: other.writable and other.type is term.type and other.text[-1] == "]")
        if cell and "&" not in cell.text:
            array, _, index = cell.text.rpartition("[")
            body.line(f"((Object[]) {array})[{index} = {term.uncast};")
        else:
            cell = Term(body.world.fresh_name("v"), term.type.array).at(0)
            body.line(f"{term.type}[] {cell.text[:-3]} = {term.type.array.allocation(1)};")
            body.line(body.dice.pick(f"{cell} = {term};", f"((Object[]) {cell.text[:-3]})[0] = {term.uncast};"))
        term = cell
    body.observe(expressions.read(body, term))


def declare(body: Body, slot: Slot) -> None:
    names = [body.world.fresh_name("v") for _ in slot.types]
    body.line(" ".join(f"{type} {name} = {value};" for type, name, value in zip(slot.types, names, slot.values(body))))
    slot.bind(body, names)


def assign(body: Body, place: Term) -> None:
    is_number = not place.type.is_reference and place.type is not BOOLEAN
    operator = body.dice.pick("=", "=", "+=", "-=", "*=") if is_number else "="
    body.line(f"{place} {operator} {expressions.value(body, place.type, 2 if is_number else 1)};")


def leave(body: Body) -> str:
    if body.labels and body.dice.chance(0.8):
        return f"{body.dice.pick('break', 'continue')} {body.dice.recent(body.labels)};"
    return "throw new Failure();" if body.risks(4) else result(body)


def result(body: Body) -> str:
    if body.result in (INT, LONG):
        return f"return ({body.result}) (sum + (sum >> 32)) + {numbers.number(body, body.result, 0)};"
    return f"{{ hash += sum; return {expressions.value(body, body.result, 1)}; }}"


@simple(3, always=True)
def declaration(body: Body) -> bool:
    declare(body, slots.any_slot(body))
    return True


@simple(4)
def assignment(body: Body) -> bool:
    """What is read next may be the same memory under another name."""
    wants_reference = body.dice.chance(0.3)
    place = body.find(lambda term: term.writable and term.type.is_reference == wants_reference)
    if not place:
        return False
    type, ending = place.type, place.text[-1]
    alias = body.find(lambda term: term.type is type and term.text[-1] == ending)
    if alias and body.dice.chance(0.3):
        body.observe(expressions.read(body, alias))
    assign(body, place)
    if alias and body.dice.chance(0.4):
        body.observe(expressions.read(body, alias))
    return True


@simple(0.8)
def accumulation(body: Body) -> bool:
    """A loop sums into one place in memory, which now and then is changed under another name, or by a call."""
    dice, i = body.dice, body.world.fresh_name("i")
    place = body.find(lambda term: term.writable and term.type in (*NUMBERS, *NARROW) and term.text[0] != "v")
    if not place or not body.spend(40):
        return False
    type = place.type
    alias = body.find(lambda term: term.writable and term.type is type) or place
    with body.braces(f"for (int {i} = 0; {i} < 40; {i}++)"):
        body.line(dice.pick(f"{place} += {i} + p;", f"if (({i} & 7) != 0) {place} -= {i}; else sum += {place};"))
        if dice.chance(0.7):
            with body.braces(f"if ({dice.pick(f'{i} == (p & 63)', f'{i} == 20 && {body.late()}')})"):
                assign(body, dice.pick(alias, place))
                if dice.chance(0.5):
                    call(body)
        body.observe(expressions.read(body, dice.pick(alias, place)))
    return True


@simple(2, always=True)
def observation(body: Body) -> bool:
    body.observe(numbers.whole(body, 2))
    return True


@simple(3)
def call(body: Body) -> bool:
    returned = slots.call(body)
    if returned:
        body.observe(expressions.read(body, returned, once=True))
    return bool(returned)


@simple(0.7)
def swap(body: Body) -> bool:
    a = body.find(lambda term: term.writable and not term.nullable)
    b = a and body.find(lambda term: a is not None and term.writable and term.type is a.type and not term.nullable)
    if not a or not b:
        return False
    held = body.world.fresh_name("t")
    body.line(f"{a.type} {held} = {a}; {a} = {b}; {b} = {held};")
    return True


@simple(1)
def jump(body: Body) -> bool:
    body.line(f"if ({guards.condition(body, 1)} && {guards.condition(body, 0)}) {leave(body)}")
    return True


@simple(1)
def leave_unless(body: Body) -> bool:
    if not body.labels and body.dice.chance(0.7):
        return False
    guard = guards.guard(body)
    body.line(f"if (!{guard.test}) {leave(body)}")
    body.terms += guard.terms
    return True


@simple(0.7)
def remembered_guard(body: Body) -> bool:
    guard, name = guards.guard(body), body.world.fresh_name("ok")
    body.line(f"boolean {name} = {guard.test};")
    body.promises.append(lambda: Guard(name, guard.terms))
    return True


@simple(1)
def unpredictable(body: Body) -> bool:
    """Small enough to become a conditional move."""
    name, type = body.world.fresh_name("v"), body.dice.pick(INT, INT, LONG)
    bit = f"({body.varying()} & {body.dice.pick(1, 2)}) == 0"
    otherwise = body.dice.pick("", f" else sum ^= {name};", f" else if ((p & 4) == 0) {name}--;")
    body.line(f"{type} {name} = {numbers.number(body, type, 0)};")
    body.line(f"if ({body.dice.pick(bit, bit, guards.condition(body, 0))}) {name} += p;{otherwise}")
    body.terms.append(Term(name, type, writable=True))
    body.observe(name)
    return True


@simple(0.6)
def lesser_of_two(body: Body) -> bool:
    """A conditional move of a reference, as between the children in a heap."""
    dice, type = body.dice, body.dice.pick(*body.world.classes, *BOXES)
    name, other = body.world.fresh_name("m"), body.world.fresh_name("m")
    left, right = f"({body.varying()} & 3)", dice.pick("2", "(p & 3)")
    relation = dice.pick("<", ">=")
    test = dice.pick(f"{left} {relation} {right}", f"Integer.compare({left}, {right}) {relation} 0")
    body.line(f"{type} {name} = {references.reference(body, type, 0)};")
    body.line(f"{type} {other} = {dice.pick('null', references.reference(body, type, 0))};")
    body.line(f"if ({test}) {name} = {other};")
    body.terms.append(Term(name, type, nullable=True))
    use(body, body.terms[-1])
    return True


@simple(1.2)
def write_by_library(body: Body) -> bool:
    text = library.unsafe_access(body, writes=True) if body.dice.chance(0.6) else library.bulk_write(body)
    if text:
        body.line(text + ";")
    return bool(text)


@simple(0.7)
def escape(body: Body) -> bool:
    term = body.find(lambda term: term.type.is_reference)
    if term:
        when = body.dice.pick("", f"if ({body.late()}) ", f"if ({guards.condition(body, 0)}) ")
        body.line(when + body.dice.pick(f"escaped = {term};", f"java.lang.ref.Reference.reachabilityFence({term});"))
    return bool(term)


@simple(1.5)
def merged_objects(body: Body) -> bool:
    """Fresh objects meet each other, null and older ones. Only a failed guess or a rare path needs them to exist."""
    rounds, dice = body.dice.pick(1, 1, 5), body.dice
    if not body.spend(6 * rounds):
        return False
    type = dice.pick(*body.world.classes, *BOXES)
    names, counter = [body.world.fresh_name("m") for _ in range(2)], body.world.fresh_name("i")

    def source() -> str:
        fresh = references.fresh(body, type, 0)
        return dice.pick(fresh, fresh, fresh, fresh, "null", references.reference(body, type, 0))

    def step() -> None:
        name, other = dice.among(names), dice.among(names)
        rarely = dice.pick(f"{body.late()} && ", "", "") + f"({body.varying()} & 7) == 3"
        body.line(f"if ({dice.pick('true', f'({body.varying()} & 1) == 0', guards.condition(body, 0))})")
        body.line(f"  {name} = {dice.pick(source(), source(), source(), other)};")
        body.observe(expressions.read(body, Term(other, type, nullable=True)))
        if dice.chance(0.5):
            same = f"sum += {names[0]} == {names[1]} ? 1 : 2;"
            action = dice.pick(same, f"escaped = {name};", f"escaped = {name}; {leave(body)}")
            body.line(f"if ({rarely}) {{ {action} }}")

    body.line(f"{type} {names[0]} = {source()}, {names[1]} = {dice.pick(source(), source(), names[0])};")
    body.repeats *= rounds
    with body.braces(f"for (int {counter} = 0; {counter} < {rounds}; {counter}++)" if rounds > 1 else ""):
        body.counters += [counter] * (rounds > 1)
        for _ in range(dice.between(1, 3)):
            step()
    body.repeats //= rounds
    body.terms += [Term(name, type, nullable=True) for name in names]
    use(body, body.terms[-1])
    return True


@simple(0.3)
def garbage(body: Body) -> bool:
    if not body.spend(10):
        return False
    body.line(f"escaped = new byte[{body.dice.pick('17', '5000', f'({body.varying()} & 15) << 8')}];")
    return True


@simple(1)
def vector_loop(body: Body) -> bool:
    if not body.spend(vectors.COST):
        return False
    vectors.vector_loop(body)
    return True


@simple(0.3)
def private_monitor(body: Body) -> bool:
    """Synchronized methods and blocks of a new object, which may be given away before, within or after them."""
    if not body.spend(8):
        return False
    dice, account, j = body.dice, body.world.fresh_name("a"), body.world.fresh_name("j")
    body.world.uses_account = True
    steps = [f"sum += {account}.{name}({body.varying()});" for name in ("add", "add", "twice", "share", "nest")]
    steps += [f"if ({body.late()}) escaped = {account};", f"if ({body.late()}) sum += {account}.held();"]
    steps += [f"for (int {j} = 0; {j} < 2; {j}++) {steps[0]}"]
    for lock in (account, account, "new Object()", account):
        steps += [f"synchronized ({lock}) {{ {dice.among(steps)} {dice.among(steps)} }}"]
    body.line(f"Account {account} = new Account(); {' '.join(dice.among(steps) for _ in range(3))}")
    return True


@simple(0.15)
def crowd(body: Body) -> bool:
    """More live values than there are registers."""
    if body.indent > 1:
        return False
    type = body.dice.pick(INT, LONG, DOUBLE, DOUBLE, body.world.classes[0])
    for _ in range(body.dice.between(8, 16)):
        declare(body, slots.plain(type))
    return True


@compound(5, always=True)
def guarded(body: Body, depth: int) -> bool:
    guard = guards.guard(body)
    block(body, f"if {guard.test}", depth, guard.terms)
    if body.dice.chance(0.25):
        block(body, "else", 0)
    return True


@compound(2)
def cases(body: Body, depth: int) -> bool:
    """Several guards about one slot."""
    if not body.promises:
        return False
    promise = body.dice.recent(body.promises)
    for number in range(body.dice.between(2, 4)):
        guard = promise()
        with body.braces(f"{'else ' * (number > 0 and body.dice.chance(0.5))}if ({guard.test})", guard.terms):
            for term in guard.terms[-1:] * body.dice.between(1, 2):
                use(body, term)
        if number == 0 and body.dice.chance(0.5):
            body.line(f"else if ({body.late()}) sum++;")  # a guess that fails while the slot is still in use
    return True


@compound(2)
def branch(body: Body, depth: int) -> bool:
    block(body, f"if ({guards.condition(body, 1) if body.dice.chance(0.7) else body.late()})", depth)
    if body.dice.chance(0.4):
        block(body, "else", depth)
    return True


@compound(6, always=True)
def loop(body: Body, depth: int) -> bool:
    counter, label = body.world.fresh_name("i"), body.world.fresh_name("loop")
    head = loops.any_loop(body, counter)
    if body.cost + 2 * head.rounds * body.repeats > body.budget:
        return False
    body.repeats *= head.rounds
    with body.braces(f"{head.before} {label}: {head.opening}".lstrip(), head.terms, head.closing):
        body.labels.append(label)
        body.cost += body.repeats
        # Without its counter, all that a guard tests is the same on every iteration.
        invariant = not head.terms and body.dice.chance(0.6)
        if invariant and not (body.dice.chance(0.3) and cases(body, 0)):
            guarded(body, 0)
        body.counters.append(counter)
        if head.terms:
            use(body, head.terms[-1])
        statements(body, depth, body.dice.pick(0, 0, 1) if invariant or head.terms else body.dice.pick(1, 2))
    body.repeats //= head.rounds
    return True


@compound(0.8)
def switch(body: Body, depth: int) -> bool:
    dice = body.dice
    stride = dice.pick(1, 1, 1000)
    keys = dice.source.sample(range(dice.pick(-2, 0), 12), dice.pick(0, 1, 2, 3, 4, 6, 8, 12))
    labels = [f"case {key * stride}:" for key in keys]
    if not labels or dice.chance(0.6):
        labels.insert(dice.between(0, len(labels)), "default:")
    key = dice.pick(f"{numbers.number(body, INT, 1)} % 8", f"({body.varying()} & 3) + phase", "phase / 3")
    with body.braces(f"switch (({key}) * {stride})"):
        for label in labels:
            if len(labels) > 3 and dice.chance(0.7):
                body.line(f"{label} sum += {dice.between(1, 99)};")
            else:
                block(body, label, depth - 1)
            if dice.chance(0.7):
                body.line("break;")
    return True


@compound(1.5)
def attempt(body: Body, depth: int) -> bool:
    block(body, "try", depth)
    catches = body.dice.chance(0.85)
    if catches:
        block(body, f"catch ({body.dice.among(CAUGHT)} {body.world.fresh_name('e')})", depth - 1)
    if not catches or body.dice.chance(0.15):
        block(body, "finally", 0)
    return True


@compound(0.7)
def doomed(body: Body, depth: int) -> bool:
    """Code behind a check that always fails, on a path that is rare or never taken."""
    dice, world = body.dice, body.world
    type = dice.among(world.classes)
    other = references.fresh(body, dice.among(world.kinds), 0)
    route = dice.among(slots.ROUND_TRIPS)
    failing = dice.pick(
        f"({type}) {route.format(other)}",
        f"({type}) {route.format('null')}",
        f"({type}) filled(new {type}[1], {other})[0]",
        f"(new {type}[] {{{references.fresh(body, type, 0)}}})[{dice.pick('1', '-1', '1 << 28')}]",
        f"(new {type}[new Pair(-1, null).count()])[0]",
        f"({type}) pool[p / new Pair(0, null).count()]",
    )
    term = Term(world.fresh_name("v"), type)
    with body.braces(f"if ({dice.pick(f'({body.varying()} & 15) == 0', body.late(), 'zero != 0')}) try"):
        body.line(f"{type} {term} = {failing};")
        body.terms.append(term)
        use(body, term)
        statements(body, depth, dice.between(0, 1))
    body.line(f"catch (RuntimeException {world.fresh_name('e')}) {{ sum++; }}")
    return True


@compound(0.5)
def locked(body: Body, depth: int) -> bool:
    type = body.dice.among(body.world.classes)
    lock = Term(body.world.fresh_name("v"), type)
    body.line(f"{type} {lock} = {references.reference(body, type, 0)};")
    body.terms.append(lock)
    block(body, f"synchronized ({lock})", depth)
    body.observe(f"(Thread.holdsLock({lock}) ? 1 : 0)")
    return True
