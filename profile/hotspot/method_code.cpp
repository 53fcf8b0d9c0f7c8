// Undoes HotSpot's rewriting of bytecode, and unpacks its line tables.
#include <mda/layout/bytecode.h>
#include <mda/profile/hotspot/method_code.h>
#include <mda/profile/hotspot/varint.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

// HotSpot's private opcodes have the same numbers in JDK 8 to 27.
constexpr uint8_t breakpoint_opcode = 202, final_call_opcode = 227, fast_ldc_opcode = 230, fast_ldc_w_opcode = 231;
struct Rewritten {
  uint8_t last;  // each row starts after the one before
  Opcode original;
};
// A fused opcode stands for its first instruction; the others are still in place after it.
constexpr Rewritten rewritten_opcodes[] = {
    {210, Opcode::getfield},      {219, Opcode::putfield},      {223, Opcode::aload_0},  {226, Opcode::iload},
    {227, Opcode::invokevirtual}, {229, Opcode::lookupswitch},  {230, Opcode::ldc},      {231, Opcode::ldc_w},
    {232, Opcode::return_},       {233, Opcode::invokevirtual}, {234, Opcode::getfield}, {235, Opcode::putfield},
    {236, Opcode::aload_0},       {237, Opcode::iload}};

constexpr uint32_t has_line_table = 1, max_breakpoints = 1u << 16;

// JDK 28 puts a getfield and a putfield for flat fields among them, at 204 and 213.
uint8_t without_flat_field_opcodes(uint8_t opcode) {
  return static_cast<uint8_t>(opcode - (opcode >= 204) - (opcode >= 213));
}

uint8_t stored_opcode_at(const Metadata& metadata, Address instruction) {
  const uint8_t opcode = metadata.reader.u8(instruction);
  return metadata.at.const_method.has_flat_field_opcodes ? without_flat_field_opcodes(opcode) : opcode;
}

uint8_t standard_opcode(uint8_t opcode) {
  if (opcode < opcode_count) return opcode;
  for (const auto [last, original] : rewritten_opcodes)
    if (opcode <= last) return static_cast<uint8_t>(original);
  return opcode;  // which decode() refuses
}

uint8_t opcode_under_breakpoint(const Metadata& metadata, Address klass, Address const_method, uint32_t bci) {
  auto& [reader, at] = metadata;
  Address point = at.klass.breakpoints ? reader.word(klass + *at.klass.breakpoints) : 0;
  for (uint32_t i = 0; point != 0 && i < max_breakpoints; ++i, point = reader.word(point + at.breakpoint.next))
    if (reader.u32(point + at.breakpoint.bci) == bci &&
        reader.u16(point + at.breakpoint.name) == reader.u16(const_method + at.const_method.name) &&
        reader.u16(point + at.breakpoint.descriptor) == reader.u16(const_method + at.const_method.descriptor))
      return static_cast<uint8_t>(reader.u32(point + at.breakpoint.opcode));
  throw Fault("record of a breakpoint in the method", const_method);
}

// A rewritten operand is an index into the pool's cache, in the target's byte order.
void restore_operand(const Metadata& metadata, const ConstantPool& pool, uint8_t stored_opcode, uint8_t* instruction) {
  const auto& cache = metadata.at.cache;
  const std::endian order = metadata.reader.order();
  uint8_t* operand = instruction + 1;
  const auto put = [&](uint16_t index) { store_ordered(operand, index, std::endian::big); };
  const Operand kind = opcode_table[*instruction].operand;
  if (kind == Operand::field) {
    put(pool.index_in(cache.fields, load_ordered<uint16_t>(operand, order)));
  } else if (kind == Operand::method) {
    put(pool.index_in(cache.methods, load_ordered<uint16_t>(operand, order)));
  } else if (kind == Operand::call_site) {
    const auto entry = static_cast<int32_t>(load_ordered<uint32_t>(operand, order));  // complemented up to JDK 22
    put(pool.index_in(cache.dynamic_calls, static_cast<uint32_t>(entry < 0 ? ~entry : entry)));
    operand[2] = operand[3] = 0;
  } else if (stored_opcode == fast_ldc_opcode) {
    *operand = static_cast<uint8_t>(pool.index_of_reference(*operand));
  } else if (stored_opcode == fast_ldc_w_opcode) {
    put(pool.index_of_reference(load_ordered<uint16_t>(operand, order)));
  }
}

std::optional<std::string> operand_name(const ConstantPool& pool, const Instruction& instruction) {
  switch (opcode_info(instruction.opcode).operand) {
    case Operand::field: return pool.field_name(instruction.u2());
    case Operand::method: return pool.method_signature(instruction.u2());
    case Operand::call_site: return pool.dynamic_call(instruction.u2());
    case Operand::class_: return pool.class_name(instruction.u2());
    default: return std::nullopt;
  }
}

// Each byte is a step in bci and line. Byte 255 is followed by two longer steps, and byte 0 ends the table.
std::vector<LineEntry> read_line_table(Reader& reader, Address next, bool bytes_exclude_zero, size_t code_size) {
  const auto long_step = [&] {
    const uint32_t zigzag = read_varint(bytes_exclude_zero, [&] { return reader.u8(next++); });
    return (zigzag >> 1) ^ (0 - (zigzag & 1));
  };
  std::vector<LineEntry> lines;
  lines.reserve(code_size / 8 + 1);
  LineEntry entry{0, 0};
  for (uint8_t step; (step = reader.u8(next++)) != 0;) {
    entry.bci += step == 255 ? long_step() : step >> 3u;
    entry.line += step == 255 ? long_step() : step & 7u;
    if (entry.bci >= code_size || lines.size() > max_code_size) throw Fault("line table", next);
    lines.push_back(entry);
  }
  const auto by_bci = [](const LineEntry& a, const LineEntry& b) { return a.bci < b.bci; };
  if (!std::is_sorted(lines.begin(), lines.end(), by_bci)) std::stable_sort(lines.begin(), lines.end(), by_bci);
  return lines;
}

}  // namespace

Address linked_method(const Metadata& metadata, Address caller, uint32_t bci) {
  auto& [reader, at] = metadata;
  const Address constant = reader.word(caller + at.method.const_method),
                instruction = constant + at.const_method.size + bci;
  const uint8_t opcode = stored_opcode_at(metadata, instruction);
  const bool is_final = opcode == final_call_opcode;
  if (!is_final && Opcode{opcode} != Opcode::invokestatic && Opcode{opcode} != Opcode::invokespecial) return 0;
  const ConstantPool pool{metadata, reader.word(constant + at.const_method.pool)};
  const Address entry = pool.cache_entry(at.cache.methods, reader.u16(instruction + 1));
  return reader.word(entry + (is_final ? at.cache.final_method : at.cache.direct_method));
}

bool is_getter_or_empty(const Metadata& metadata, Address method) {
  auto& [reader, at] = metadata;
  const Address constant = reader.word(method + at.method.const_method);
  const auto opcode = [&](uint32_t bci) {
    return Opcode{standard_opcode(stored_opcode_at(metadata, constant + metadata.at.const_method.size + bci))};
  };
  const uint32_t size = reader.u16(constant + at.const_method.code_size);
  return size == 1 ? opcode(0) == Opcode::return_
                   : size == 5 && opcode(0) == Opcode::aload_0 && opcode(1) == Opcode::getfield;
}

void read_method_code(const Metadata& metadata, const ConstantPool& pool, Address const_method, Method& method) {
  auto& [reader, at] = metadata;
  std::vector<uint8_t>& code = method.bytecode;
  const Address start = const_method + at.const_method.size;
  code.resize(reader.u16(const_method + at.const_method.code_size));
  reader.copy(start, code);

  method.references.reserve(code.size() / 6);
  for (uint32_t bci = 0; bci < code.size();) {
    uint8_t stored = code[bci] == breakpoint_opcode
                         ? opcode_under_breakpoint(metadata, pool.holder(), const_method, bci)
                         : code[bci];
    if (at.const_method.has_flat_field_opcodes) stored = without_flat_field_opcodes(stored);
    code[bci] = standard_opcode(stored);
    const Instruction instruction = decode(code, bci);
    restore_operand(metadata, pool, stored, &code[bci]);
    if (auto name = operand_name(pool, instruction)) method.references.push_back({bci, std::move(*name)});
    if (opcode_info(instruction.opcode).operand == Operand::constant)
      if (const auto digest = pool.constant_digest(instruction.pool_index()))
        method.constants.push_back({bci, *digest});
    bci = instruction.next();
  }

  if ((reader.sized(const_method + at.const_method.flags, at.const_method.flags_size) & has_line_table) != 0)
    method.lines = read_line_table(reader, start + code.size(), at.const_method.lines_exclude_zero, code.size());
}

}  // namespace mda::hotspot
