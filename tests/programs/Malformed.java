import java.lang.reflect.InvocationTargetException;

// Each class of Malformed.jasm is refused with an error that the program can catch. A VM may check a class when it
// loads it or a method when it first runs it, and may call the fault either of two names.
// Counts vary: the two VMs use that freedom differently.
public class Malformed {
  static final String CLASSES = """
      BranchPastEnd BranchBeforeStart BranchIntoOperand SwitchPastEnd SwitchInverted SwitchHuge FallsOffEnd
      CutInstruction UnknownOpcode BadWide NoCode StackUnderflow StackOverrun StackGrowsInLoop StackDepthsDiffer
      StackKindsDiffer LocalOutOfRange WideLocalAtEdge LocalUnset LocalOfOtherKind LocalHalfOverwritten IncrementsFloat
      IntAsReference ReferenceAsInt FloatAsInt SplitsLong WrongReturn WrongArgument MissingArgument BadDescriptor
      PoolIndexPastEnd PoolEntryOfOtherKind ConstantZero BadArrayType ReturnsToInt RecursiveSubroutine HandlerPastEnd
      RecursiveFromHandler
      HandlerRangeInverted TooFewLocals""";

  static Throwable failureOf(String name) {
    try {
      Class.forName(name).getMethod("run").invoke(null);
      return null;
    } catch (ReflectiveOperationException | LinkageError e) {
      return e;
    }
  }

  static void report(String name, Throwable failure) {
    if (failure instanceof InvocationTargetException) failure = failure.getCause();
    boolean refused = failure instanceof VerifyError || failure instanceof ClassFormatError;
    System.out.println(name + ": " + (refused ? "refused" : failure));
  }

  public static void main(String[] args) {
    for (String name : args.length > 0 ? args : CLASSES.split("\\s")) report(name, failureOf(name));
  }
}
