// Instruction decoding and the builder, against sizes and bytes observed in HotSpot 17.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/error.h>
#include <mda/tests/support/sample.h>

using namespace mda;
using Bytes = std::vector<uint8_t>;

namespace {

const Layout x86_64 = hotspot17_layout(8, std::endian::little);

std::vector<uint32_t> planned_positions(const MdoBuilder& builder, const Layout& layout) {
  std::vector<uint32_t> positions;
  for (const MdoBuilder::Placed& record : builder.records()) positions.push_back(record.offset - layout.header.data);
  return positions;
}

size_t spare_slots(const Bytes& code) {
  MdoBuilder builder{x86_64};
  builder.plan(code, 0);
  const Bytes mdo = builder.build();
  return (MethodData{mdo, x86_64}.extra_data_size() - x86_64.record_size(Kind::arg_info)) / 8;
}

}  // namespace

TEST_CASE("opcodes have the numbers and names of the JVM specification") {
  const std::pair<int, std::string_view> known[] = {
      {0x00, "nop"},    {0x10, "bipush"}, {0x2a, "aload_0"}, {0x36, "istore"}, {0x53, "aastore"}, {0x60, "iadd"},
      {0x6d, "ldiv"},   {0x78, "ishl"},   {0x83, "lxor"},    {0x84, "iinc"},   {0x94, "lcmp"},    {0xa7, "goto"},
      {0xb1, "return"}, {0xbb, "new"},    {0xc4, "wide"},    {0xc9, "jsr_w"},  {0xca, "unknown"}};
  for (const auto& [number, text] : known) CHECK(name(static_cast<Opcode>(number)) == text);
}

TEST_CASE("instructions and their operands are decoded") {
  const Bytes code = test::sample_code();
  std::vector<uint32_t> bcis;
  for (const Instruction& instruction : Instructions{code}) bcis.push_back(instruction.bci);
  CHECK(bcis == std::vector<uint32_t>{0, 1, 4, 7, 8, 32, 33, 36, 41, 44, 45});
  CHECK(decode(code, 4).target() == 32);
  CHECK(decode(code, 36).pool_index() == 2);
  const Switch table{decode(code, 8)};
  CHECK(table.case_count() == 2);
  CHECK(table.key(1) == 6);
  CHECK(table.target(1) == 36);
  CHECK(table.default_target() == 45);

  const Bytes lookup_code{0, 0, 0, 0xab, 0, 0, 0, 9, 0, 0, 0, 1, 0xff, 0xff, 0xff, 0xfe, 0xff, 0xff, 0xff, 0xfd};
  const Switch lookup{decode(lookup_code, 3)};
  CHECK(lookup.key(0) == -2);
  CHECK(lookup.target(0) == 0);

  const Bytes wide_code{0xc4, 0x84, 1, 2, 0xff, 0x00};
  const Instruction wide = decode(wide_code, 0);
  CHECK(wide.opcode == Opcode::iinc);
  CHECK(wide.local() == 258);
  CHECK(wide.increment() == -256);
}

TEST_CASE("an instruction that is cut, unknown or absurd is refused") {
  const Bytes bad[] = {{},
                       {0x11, 0},
                       {0xcb},
                       {0xc4},
                       {0xc4, 0x60, 0, 0},
                       {0xc4, 0x84, 0, 0, 0},
                       {0xaa, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff},  // 2^32 cases
                       {0xaa, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0},
                       {0xab, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff}};
  for (const Bytes& code : bad) CHECK_THROWS_AS(decode(code, 0), BadInput);
}

TEST_CASE("records have HotSpot's sizes and displacements") {
  MdoBuilder builder{x86_64};
  // 248 bytes of records, 6 spare slots, and ArgInfoData with a length and two parameters.
  CHECK(builder.plan(test::sample_code(), 2) == x86_64.header.data + 248 + 6 * 8 + 32);
  CHECK(planned_positions(builder, x86_64) == std::vector<uint32_t>{0, 32, 56, 120, 176, 232});
  CHECK(builder.offset_at(33) == x86_64.header.data + 120);
  CHECK_FALSE(builder.offset_at(32));

  const Bytes bytes = builder.build();
  const MethodData mdo{bytes, x86_64};
  CHECK(mdo.find(1).displacement() == 56);  // to the first record at or after bci 7
  CHECK(mdo.find(4).displacement() == 120 - 32);
  CHECK(mdo.find(8).case_arm(1).displacement == 176 - 56);
  CHECK(mdo.find(8).default_arm().displacement == 248 - 56);  // no record follows bci 45

  const Layout i386 = hotspot17_layout(4, std::endian::little);
  MdoBuilder narrow{i386};
  narrow.plan(test::sample_code(), 2);
  CHECK(planned_positions(narrow, i386) == std::vector<uint32_t>{0, 20, 36, 72, 104, 136});
}

TEST_CASE("a backward displacement is sign-extended, and ret rows start unused") {
  const Layout s390x = hotspot17_layout(8, std::endian::big);
  MdoBuilder builder{s390x};
  builder.plan(Bytes{0xa9, 1, 0xa7, 0xff, 0xfe}, 0);  // ret 1; goto 0
  const Bytes bytes = builder.build();
  const MethodData mdo{bytes, s390x};
  const auto jump = mdo.find(2).bytes();
  CHECK(Bytes(jump.begin(), jump.end()) ==
        Bytes{3, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xc0});
  CHECK(mdo.find(0).return_row(1).bci == -1);
  CHECK(mdo.find(0).return_row(1).displacement == -1);
}

TEST_CASE("spare slots follow the instructions that can trap") {
  const uint8_t iadd = 0x60, idiv = 0x6c;
  CHECK(spare_slots(Bytes(9, iadd)) == 0);
  CHECK(spare_slots(Bytes(3, idiv)) == 3);
  CHECK(spare_slots(Bytes(9, idiv)) == 4);
  CHECK(spare_slots(Bytes(100, idiv)) == 30);
  CHECK(spare_slots({0xb7, 0, 1}) == 0);  // invokespecial
  CHECK(spare_slots({0xb8, 0, 1}) == 6);  // invokestatic
}

TEST_CASE("a VM that is not a JVM lists its sites") {
  MdoBuilder builder{x86_64};
  const RecordSite sites[] = {{2, Kind::branch}, {5, Kind::multi_branch, {2, 9, 9}}, {9, Kind::virtual_call}};
  CHECK(builder.plan(sites, 0, 1) == x86_64.header.data + 32 + 64 + 56 + 8 + 16);
  const Bytes bytes = builder.build();
  CHECK(MethodData{bytes, x86_64}.find(5).default_arm().displacement == -32);
  Bytes too_small(bytes.size() - 1);
  CHECK_THROWS_AS(builder.build(too_small), UsageError);

  const std::vector<RecordSite> bad[] = {{{4, Kind::jump}, {4, Kind::jump}},
                                         {{70000, Kind::counter}},
                                         {{1, Kind::multi_branch}},
                                         {{1, Kind::counter, {3}}},
                                         {{1, Kind::arg_info}}};
  for (const auto& list : bad) CHECK_THROWS_AS(builder.plan(list), BadInput);
  CHECK_THROWS_AS(builder.plan(sites, 0, UINT32_MAX), BadInput);
}

TEST_CASE("a Layout that would lead outside the bytes is refused") {
  const auto changed = [](auto change) {
    Layout layout = x86_64;
    change(layout);
    return layout;
  };
  CHECK_THROWS_AS(changed([](Layout& l) { l.word_size = 2; }).check(), BadInput);
  CHECK_THROWS_AS(changed([](Layout& l) { l.type_profile_width = 9; }).check(), BadInput);
  CHECK_THROWS_AS(changed([](Layout& l) { l.header.ir_size = UINT32_MAX - 1; }).check(), BadInput);
  CHECK_THROWS_AS(changed([](Layout& l) { l.trap_history_length = 60; }).check(), BadInput);
  CHECK_THROWS_AS(changed([](Layout& l) { l.has_nonprofiled_count = false; }).check(), BadInput);
}

TEST_CASE("a narrowed count saturates") {
  CHECK(saturate<int32_t>(uint64_t{4'300'000'000}) == INT32_MAX);
  CHECK(saturate<int32_t>(int64_t{-4'300'000'000}) == INT32_MIN);
  CHECK(saturate<uint8_t>(-1) == 0);
  CHECK(saturating_add(UINT64_MAX - 1, 2) == UINT64_MAX);
}

TEST_CASE("the opcode table gives the JVM specification's stack effects, flow and operands") {
  CHECK(stack_effect(Opcode::lastore).popped_slots() == 4);
  CHECK(stack_effect(Opcode::lshl).pops == "JI");
  CHECK(stack_effect(Opcode::f2d).pushed_slots() == 2);
  CHECK(stack_effect(Opcode::putfield).popped_slots() == 1);
  CHECK(stack_effect(Opcode::dup_x2).is_shuffle());
  size_t with_pool_operand = 0, ending_a_block = 0;
  for (size_t byte = 0; byte < opcode_count; ++byte) {
    with_pool_operand += has_pool_operand(static_cast<Opcode>(byte));
    ending_a_block += !falls_through(static_cast<Opcode>(byte));
  }
  CHECK(with_pool_operand == 3 + 4 + 5 + 5);   // constants, fields, calls, classes
  CHECK(ending_a_block == 4 + 1 + 2 + 6 + 1);  // goto and jsr, ret, switches, returns, athrow

  const auto use_in = [](const Bytes& code) {
    const LocalUse use = local_use(decode(code, 0));
    return std::tuple{use.slot, use.type, use.reads, use.writes};
  };
  CHECK(use_in({0x28}) == std::tuple{2u, 'D', true, false});                // dload_2
  CHECK(use_in({0xc4, 0x3a, 1, 0}) == std::tuple{256u, 'A', false, true});  // wide astore
  CHECK(use_in({0x84, 7, 1}) == std::tuple{7u, 'I', true, true});           // iinc
  CHECK_FALSE(local_use(decode(Bytes{0x60}, 0)));                           // iadd
}
