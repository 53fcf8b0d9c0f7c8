// Switches: an interpreter for a stack machine, running a program that sums the lengths of Collatz sequences.
public class StackMachine extends Benchmark {
  static final int PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, MULTIPLY = 4, SHIFT = 5, AND = 6, JUMP = 7, JUMP_IF_ZERO = 8,
                   INCREMENT = 9, DECREMENT = 10, HALT = 11;
  static final int START = 0, VALUE = 1, STEPS = 2;

  static final int[] PROGRAM = {
      /* 0 */ LOAD, START, JUMP_IF_ZERO, 49, LOAD, START, STORE, VALUE,
      /* 8 */ LOAD, VALUE, PUSH, -1, ADD, JUMP_IF_ZERO, 45, INCREMENT, STEPS,
      /* 17 */ LOAD, VALUE, PUSH, 1, AND, JUMP_IF_ZERO, 36,
      /* 24 */ LOAD, VALUE, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, VALUE, JUMP, 8,
      /* 36 */ LOAD, VALUE, PUSH, 1, SHIFT, STORE, VALUE, JUMP, 8,
      /* 45 */ DECREMENT, START, JUMP, 0,
      /* 49 */ LOAD, STEPS, HALT};

  static long execute(int[] code, long[] variables) {
    long[] stack = new long[16];
    int top = -1;
    int pc = 0;
    while (true) {
      switch (code[pc++]) {
        case PUSH -> stack[++top] = code[pc++];
        case LOAD -> stack[++top] = variables[code[pc++]];
        case STORE -> variables[code[pc++]] = stack[top--];
        case ADD -> stack[--top] += stack[top + 1];
        case MULTIPLY -> stack[--top] *= stack[top + 1];
        case SHIFT -> stack[--top] >>= stack[top + 1];
        case AND -> stack[--top] &= stack[top + 1];
        case JUMP -> pc = code[pc];
        case JUMP_IF_ZERO -> pc = stack[top--] == 0 ? code[pc] : pc + 1;
        case INCREMENT -> variables[code[pc++]]++;
        case DECREMENT -> variables[code[pc++]]--;
        case HALT -> {
          return stack[top];
        }
        default -> throw new IllegalStateException("bad instruction");
      }
    }
  }

  long run() {
    long sum = 0;
    for (int i = scaled(100); i > 0; i--) sum += execute(PROGRAM, new long[] {150 + i, 0, 0});
    return sum;
  }

  public static void main(String[] args) throws Exception { new StackMachine().measure(args); }
}
