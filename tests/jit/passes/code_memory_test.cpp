// The assembler's reach, and the reuse of the memory that code and its data had.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/x64/assembler.h>
#include <mda/jit/x64/code_cache.h>
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::x64 {

TEST_CASE("a short jump reaches 127 bytes, and no further") {
  Assembler a;
  const uint32_t skip = a.skip(Flag::always);
  a.nop(127);
  CHECK_NOTHROW(a.land(skip));
  a.nop(1);
  CHECK_THROWS_AS(a.land(skip), BrokenInvariant);

  const Label label = a.new_label();
  a.jump_short(Flag::e, label);
  a.nop(127);
  a.bind(label);
  CHECK(a.finish(nullptr).last(128)[0] == 127);
  a.nop(1);
  a.bind(label);
  CHECK_THROWS_AS(a.finish(nullptr), BrokenInvariant);
}

TEST_CASE("freed code joins its neighbours, and is handed out again") {
  CodeCache cache{4096, false};
  const uint8_t *first = cache.allocate(1000), *second = cache.allocate(1024), *third = cache.allocate(1024);
  REQUIRE(cache.allocate(1024) != nullptr);
  CHECK(cache.allocate(1) == nullptr);
  cache.release(first, 1000);
  cache.release(third, 1024);
  CHECK(cache.allocate(1025) == nullptr);
  cache.release(second, 1024);
  CHECK(cache.used() == 1024);
  CHECK(cache.allocate(3072) == first);
}

TEST_CASE("what a lease gives back comes out zeroed") {
  uint64_t* earlier = nullptr;
  {
    LowMemory::Lease lease{bare_runtime().low()};
    earlier = lease.make_array<uint64_t>(100).data();
    std::fill_n(earlier, 100, 7);
  }
  LowMemory::Lease lease{bare_runtime().low()};
  const auto again = lease.make_array<uint64_t>(90);
  CHECK(again.data() == earlier);
  CHECK(std::count(again.begin(), again.end(), 0) == 90);
}

}  // namespace mda::jit::x64
