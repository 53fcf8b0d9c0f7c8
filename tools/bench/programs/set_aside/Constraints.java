import java.util.*;

// Objects: a finite-domain constraint solver, with propagation and backtracking, solves queens and magic squares.
public class Constraints extends Benchmark {
  static final class Variable {
    final List<Constraint> watchers = new ArrayList<>();
    long domain; // bit n is set while n is possible

    boolean isFixed() { return (domain & domain - 1) == 0; }
    int min() { return Long.numberOfTrailingZeros(domain); }
    int max() { return 63 - Long.numberOfLeadingZeros(domain); }
  }

  record Change(Variable variable, long before, Change earlier) {}

  abstract static class Constraint {
    final Variable[] variables;
    boolean queued;

    Constraint(Variable... variables) {
      this.variables = variables;
      for (Variable variable : variables) variable.watchers.add(this);
    }

    // Narrows domains; false if one became empty.
    abstract boolean propagate(Solver solver);
  }

  static final class NotApart extends Constraint {
    private final int gap;

    NotApart(Variable a, Variable b, int gap) {
      super(a, b);
      this.gap = gap;
    }

    private boolean exclude(Solver solver, Variable from, Variable by) {
      return !by.isFixed() || solver.narrow(from, ~(by.domain << gap | by.domain >>> gap));
    }

    boolean propagate(Solver solver) {
      return exclude(solver, variables[0], variables[1]) && exclude(solver, variables[1], variables[0]);
    }
  }

  static final class AllDifferent extends Constraint {
    AllDifferent(Variable... variables) { super(variables); }

    boolean propagate(Solver solver) {
      long taken = 0;
      for (Variable variable : variables) {
        if (!variable.isFixed()) continue;
        if ((taken & variable.domain) != 0) return false;
        taken |= variable.domain;
      }
      for (Variable variable : variables) {
        if (!variable.isFixed() && !solver.narrow(variable, ~taken)) return false;
      }
      return true;
    }
  }

  static final class Sum extends Constraint {
    private final int total;

    Sum(int total, Variable... variables) {
      super(variables);
      this.total = total;
    }

    boolean propagate(Solver solver) {
      int least = 0, most = 0;
      for (Variable variable : variables) {
        least += variable.min();
        most += variable.max();
      }
      if (least > total || most < total) return false;
      for (Variable variable : variables) {
        long possible = range(Math.max(0, total - most + variable.max()), total - least + variable.min());
        if (!solver.narrow(variable, possible)) return false;
      }
      return true;
    }
  }

  static long range(int low, int high) { return -1L << low & -1L >>> 63 - Math.min(high, 63); }

  static final class Solver {
    final Variable[] variables;
    private final Deque<Constraint> agenda = new ArrayDeque<>();
    private Change trail;
    private int budget;

    Solver(int count, long domain, int budget) {
      this.budget = budget;
      variables = new Variable[count];
      for (int i = 0; i < count; i++) (variables[i] = new Variable()).domain = domain;
    }

    boolean narrow(Variable variable, long allowed) {
      long domain = variable.domain & allowed;
      if (domain == variable.domain || domain == 0) return domain != 0;
      trail = new Change(variable, variable.domain, trail);
      variable.domain = domain;
      for (Constraint watcher : variable.watchers) {
        if (!watcher.queued) agenda.add(watcher);
        watcher.queued = true;
      }
      return true;
    }

    private boolean settle() {
      boolean consistent = true;
      for (Constraint constraint; (constraint = agenda.poll()) != null;) {
        constraint.queued = false;
        consistent = consistent && constraint.propagate(this);
      }
      return consistent;
    }

    // The solutions found before the budget of guesses runs out.
    int search() {
      Variable tightest = null;
      for (Variable variable : variables) {
        if (variable.isFixed()) continue;
        if (tightest == null || Long.bitCount(variable.domain) < Long.bitCount(tightest.domain)) tightest = variable;
      }
      if (tightest == null) return 1;
      int solutions = 0;
      for (long left = tightest.domain; left != 0 && budget-- > 0; left &= left - 1) {
        Change mark = trail;
        narrow(tightest, Long.lowestOneBit(left));
        if (settle()) solutions += search();
        for (; trail != mark; trail = trail.earlier()) trail.variable().domain = trail.before();
      }
      return solutions;
    }
  }

  int queens(int n) {
    Solver solver = new Solver(n, range(0, n - 1), scaled(10000));
    new AllDifferent(solver.variables);
    for (int i = 0; i < n; i++) {
      for (int j = i + 1; j < n; j++) new NotApart(solver.variables[i], solver.variables[j], j - i);
    }
    return solver.search();
  }

  int magicSquares() {
    Solver solver = new Solver(16, range(1, 16), scaled(10000));
    Variable[] v = solver.variables;
    new AllDifferent(v);
    for (int i = 0; i < 4; i++) {
      new Sum(34, v[4 * i], v[4 * i + 1], v[4 * i + 2], v[4 * i + 3]);
      new Sum(34, v[i], v[i + 4], v[i + 8], v[i + 12]);
    }
    new Sum(34, v[0], v[5], v[10], v[15]);
    new Sum(34, v[3], v[6], v[9], v[12]);
    return solver.search();
  }

  long run() { return queens(11) * 100000L + magicSquares(); }

  public static void main(String[] args) throws Exception { new Constraints().measure(args); }
}
