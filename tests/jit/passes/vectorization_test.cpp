// Which loops get a vector_loop, and what it leaves to them.
#include <mda/jit/ir/vector_loop.h>
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {
namespace {

struct ArrayLoop : TestGraph {
  ArrayLoop() { graph.has_proofs = false; }

  Node* read(Width width, Node* array, Node* index) {
    return out.load(width, element_alias(width), array, array_data_offset, index);
  }
  void write(Width width, Node* array, Node* index, Node* value) {
    out.store(width, element_alias(width), value, array, array_data_offset, index);
  }
  // total = next(total, a[i]), over ints.
  void reduce(const std::function<Node*(Node*, Node*)>& next) {
    loop(number(0), length, [&](Node* i) {
      Node* start = number(0);
      Node* total = graph.new_phi(i->block, Type::i32, {&start, 1});
      total->as<Phi>().grows = true;
      graph.add_phi_input(total, next(total, read(Width::i32, a, i)));
    });
  }
  // Of the one vector_loop; 0 if there is none.
  uint32_t lanes() {
    run(vectorize_loops);
    return count(Op::vector_loop) == 0 ? 0 : all(Op::vector_loop).at(0)->as<const VectorLoop*>()->lanes;
  }

  Node *a = parameter(Type::ref), *b = parameter(Type::ref), *length = parameter(Type::i32);
};

}  // namespace

TEST_CASE_FIXTURE(ArrayLoop, "bytes are combined 32 at a time, and each probe counts the iterations so run") {
  uint64_t cell = 0;
  loop(number(0), length, [&](Node* i) {
    write(Width::i8, a, i, out.compute(Op::bit_xor, read(Width::i8, a, i), read(Width::i8, b, i)));
    probe(cell);
  });
  REQUIRE(lanes() == 32);
  REQUIRE(count(Op::probe) == 3);
  CHECK(all(Op::probe)[0]->in[0] == all(Op::vector_loop)[0]->in[0]);
  CHECK(all(Op::probe)[1]->as<Probe>() ==
        Probe{.counter = &cell, .counted_in = all(Op::probe)[0]->as<Probe>().counter});
  CHECK(count_in_loops(Op::probe) == 1);
  CHECK(count(Op::select) == 1);  // no test for overlap, since all have one index
}

TEST_CASE_FIXTURE(ArrayLoop, "a shift to the right needs the high bits of a byte, and so lanes of ints") {
  loop(number(0), length,
       [&](Node* i) { write(Width::i8, a, i, out.compute(Op::shr, read(Width::i8, b, i), number(1))); });
  CHECK(lanes() == 8);
}

TEST_CASE_FIXTURE(ArrayLoop, "a store beside a load is tested for overlap") {
  loop(number(0), length,
       [&](Node* i) { write(Width::f64, a, out.compute(Op::add, i, number(1)), read(Width::f64, b, i)); });
  CHECK(lanes() == 4);
  CHECK(all(Op::vector_loop).at(0)->in[0]->as<Cond>().relation == Relation::below);
}

TEST_CASE_FIXTURE(ArrayLoop, "AVX-512 doubles the lanes, and multiplies longs") {
  loop(number(0), length,
       [&](Node* i) { write(Width::i64, a, i, out.compute(Op::mul, read(Width::i64, a, i), read(Width::i64, b, i))); });
  CHECK(lanes() == 0);
  graph.has_avx512 = true;
  CHECK(lanes() == 8);
}

TEST_CASE_FIXTURE(ArrayLoop, "a loop whose stores come within 16 lanes of its loads keeps to 8") {
  graph.has_avx512 = true;
  loop(number(0), length,
       [&](Node* i) { write(Width::i32, a, out.compute(Op::add, i, number(12)), read(Width::i32, a, i)); });
  CHECK(lanes() == 8);
}

TEST_CASE_FIXTURE(ArrayLoop, "a rotation as the JDK writes it is one operation, on vectors too") {
  loop(number(0), length, [&](Node* i) {
    Node *value = read(Width::i32, a, i), *back = out.compute(Op::neg, Type::i32, {number(5)});
    write(Width::i32, b, i,
          out.compute(Op::bit_or, out.compute(Op::shl, value, number(5)), out.compute(Op::shr, value, back)));
  });
  CHECK(count(Op::rotate_left) == 1);
  CHECK(lanes() == 8);
}

TEST_CASE_FIXTURE(ArrayLoop, "the larger of two floats is tested for NaN only where it may be one") {
  loop(number(0), length, [&](Node* i) {
    write(Width::f32, a, i, out.compute(Op::float_max, graph.constant(Type::f32, 0), read(Width::f32, b, i)));
  });
  REQUIRE(lanes() == 8);
  const List<VectorStep>& steps = all(Op::vector_loop)[0]->as<const VectorLoop*>()->body;
  CHECK(std::ranges::count(steps, VectorStep::Kind::float_test, &VectorStep::kind) == 1);
}

TEST_CASE_FIXTURE(ArrayLoop, "a sum goes on from the vector loop's") {
  reduce([&](Node* total, Node* value) { return out.compute(Op::sub, total, value); });
  REQUIRE(lanes() == 8);
  CHECK(all(Op::phi).at(1)->in[0] == all(Op::vector_loop)[0]);
}

TEST_CASE_FIXTURE(ArrayLoop, "the outcomes of a test are added up in lanes, for the program and for their counter") {
  uint64_t cell = 0;
  reduce([&](Node* total, Node* value) {
    const Test test{{Relation::gt}, value, number(9)};
    out.append(Op::probe, Type::none, {out.select(test, out.long_constant(1), out.long_constant(0))},
               Probe{&cell, Probe::Of::edge});
    return out.compute(Op::add, total, out.select(test, value, number(3)));
  });
  REQUIRE(lanes() == 8);
  CHECK(all(Op::vector_loop)[0]->as<const VectorLoop*>()->tallies.at(0).counter == &cell);
}

TEST_CASE_FIXTURE(ArrayLoop, "a total that depends on the order of its values stays as it is") {
  SUBCASE("alternating") {
    reduce([&](Node* total, Node* value) { return out.compute(Op::sub, value, total); });
  }
  SUBCASE("mixed") {
    reduce(
        [&](Node* total, Node* value) { return out.compute(Op::bit_xor, out.compute(Op::add, total, value), length); });
  }
  CHECK(lanes() == 0);
}

TEST_CASE_FIXTURE(ArrayLoop, "a loop that may stop, or whose index jumps, stays as it is") {
  SUBCASE("guarded") {
    loop(number(0), length, [&](Node* i) {
      guard({{Relation::ne}, i, number(50)})->type = Type::none;
      write(Width::i32, a, i, length);
    });
  }
  SUBCASE("scaled") {
    loop(number(0), length, [&](Node* i) { write(Width::i32, a, out.compute(Op::mul, i, number(3)), length); });
  }
  SUBCASE("reversed") {
    loop(number(0), length, [&](Node* i) { write(Width::i32, a, out.compute(Op::sub, length, i), length); });
  }
  CHECK(lanes() == 0);
}

}  // namespace mda::jit::ir
