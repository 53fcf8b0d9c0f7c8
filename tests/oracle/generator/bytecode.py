"""Writes, for assemble.py, a class that javac would not: loops with several entries and with values on the operand
stack, subroutines, every shuffle of the stack, and ints that are too wide for where they go."""

from .dice import Dice

# The locals of `run`. Fuel is spent on each jump backwards.
P, NUMBER, LONG, FLOAT, DOUBLE, FUEL, FLAGS, SPARE, RETURN_ADDRESS = 0, 1, 2, 4, 5, 7, 8, 9, 300
RELATIONS = ("eq", "ne", "lt", "ge", "gt", "le")
# The ints that each takes from the stack, and leaves there.
SHUFFLES = {
    "swap": (2, 2),
    "dup_x1": (2, 3),
    "dup_x2": (3, 4),
    "dup2": (2, 4),
    "dup2_x1": (3, 5),
    "dup2_x2": (4, 6),
    "pop2": (3, 1),
    "nop": (1, 1),
}


class Writer:
    def __init__(self, name: str, dice: Dice) -> None:
        self.name, self.dice = name, dice
        self.blocks = dice.between(3, 7)
        self.carried = dice.pick(0, 0, 1, 2)  # ints on the stack between blocks
        self.subroutines = dice.pick(0, 0, 1, 2)

    def push_int(self, depth: int) -> str:
        dice, name = self.dice, self.name
        roll = dice.between(0, 9 if depth > 0 else 1)
        if roll < 2:
            return dice.pick(f"iload {P}", f"iload {NUMBER}", f"iload {FUEL}", f"sipush {dice.between(-300, 300)}")
        inner = self.push_int(depth - 1)
        if roll < 5:
            shuffle = dice.among(list(SHUFFLES))
            taken, left = SHUFFLES[shuffle]
            operands = [inner] + [self.push_int(0) for _ in range(taken - 1)]
            return ", ".join([*operands, shuffle, *(dice.pick("isub", "ixor", "imul") for _ in range(left - 1))])
        if roll < 7:
            return dice.pick(
                f"lload {LONG}, {inner}, i2l, lcmp",
                f"fload {FLOAT}, {inner}, i2f, fcmp{dice.pick('l', 'g')}",
                f"{inner}, i2d, dload {DOUBLE}, dcmp{dice.pick('l', 'g')}",
                f"{inner}, i2l, lconst_1, lcmp",
            )
        kind = dice.among("ZBCS")
        return dice.pick(
            f"{inner}, invokestatic {name} as{kind} (I){kind}",
            f"aload {FLAGS}, iconst_0, {inner}, bastore, aload {FLAGS}, iconst_0, baload",
            f"new {name}, dup, invokespecial {name} <init> ()V, dup, {inner}, "
            f"putfield {name} field{kind} {kind}, getfield {name} field{kind} {kind}",
            f"{self.push_int(0)}, {inner}, idiv" if dice.chance(0.3) else f"{inner}, ineg",
        )

    def work(self, subroutine: int) -> str:
        """It may call that subroutine. HotSpot's verifier wants each to be called at one depth only."""
        dice = self.dice
        if subroutine < self.subroutines and dice.chance(0.4):
            call = f"{dice.pick('jsr', 'jsr_w')} subroutine{subroutine}"
            if subroutine > 0:
                return call
            # The spare local passes through the subroutine with another type for each caller.
            type, source = dice.pick(("i", NUMBER), ("f", FLOAT))
            return f"{type}load {source}, {type}store {SPARE}, {call}, {type}load {SPARE}, {type}store {source}"
        return dice.pick(
            f"iload {NUMBER}, {self.push_int(2)}, iadd, istore {NUMBER}",
            f"lload {LONG}, iconst_3, lshl, {self.push_int(2)}, i2l, lxor, lstore {LONG}",
            f"dload {DOUBLE}, {self.push_int(1)}, i2d, dadd, dstore {DOUBLE}",
            f"wide iinc {NUMBER} {dice.between(200, 900)}",
        )

    def block(self, number: int) -> list[str]:
        dice = self.dice
        lines = [f"block{number}:", *(self.work(0) for _ in range(dice.between(1, 2)))]
        if self.carried:
            lines.append(f"{self.push_int(1)}, iadd{', swap' * (self.carried > 1)}")
        targets = [dice.between(0, self.blocks) for _ in range(dice.pick(1, 1, 1, 4))]
        if min(targets) <= number:
            lines.append(f"iinc {FUEL} -1, iload {FUEL}, iflt block{self.blocks}")
        key = f"iload {P}, iload {FUEL}, iadd, iconst_3, iand"
        if len(targets) > 1:
            lines.append(f"{key}, tableswitch 0 block{number + 1} {' '.join(f'block{to}' for to in targets[1:])}")
        else:
            test = dice.pick(f"{key}, iconst_2, if_icmp", f"{self.push_int(1)}, if") + dice.among(RELATIONS)
            lines.append(f"{test} block{targets[0]}, {dice.pick('goto', 'goto_w')} block{number + 1}")
        return lines

    def text(self) -> str:
        name, dice = self.name, self.dice
        lines = [f"class {name}", *(f"field field{kind} {kind}" for kind in "ZBCS")]
        lines += ["method <init> ()V 1 1", "aload_0, invokespecial java/lang/Object <init> ()V, return"]
        for kind in "ZBCS":
            lines += [f"method static as{kind} (I){kind} 1 1", "iload_0, ireturn"]
        lines += [f"method static run (IIJFD)J 24 {RETURN_ADDRESS + 2}", f"bipush 9, istore {FUEL}"]
        lines += [f"iconst_1, newarray {dice.pick(4, 8)}, astore {FLAGS}", *["iconst_1"] * self.carried]
        for number in range(self.blocks):
            lines += self.block(number)
        lines += [f"block{self.blocks}:", *[f"iload {NUMBER}, ixor, istore {NUMBER}"] * self.carried]
        lines += ["end:", f"lload {LONG}, iload {NUMBER}, i2l, ladd, dload {DOUBLE}, d2l, ladd, lreturn"]
        if dice.chance(0.6):
            lines += [f"catch block0 block{self.blocks} handler any", "handler:, pop, goto end"]
        for number in range(self.subroutines):
            slot = RETURN_ADDRESS + number
            lines += [f"subroutine{number}:, wide astore {slot}", self.work(number + 1), f"wide ret {slot}"]
        return "\n".join(lines) + "\n"


def write(name: str, dice: Dice) -> str:
    return Writer(name, dice).text()
