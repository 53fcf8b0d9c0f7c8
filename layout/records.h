// The record table: every kind of record in an MDO, declared once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace mda {

// In the order of HotSpot's tags.
enum class Kind : uint8_t {
  none,  // a free spare slot, or no record at all
  bit,
  counter,
  jump,
  type_check,
  virtual_call,
  ret,
  branch,
  multi_branch,
  arg_info,
  call_type,
  virtual_call_type,
  parameters_type,
  speculative_trap,
  // JDK 28 on. Each is read as the kind that it extends, so only Record::stored_kind() gives these.
  array_store,
  array_load,
  acmp,
};
inline constexpr size_t kind_count = 17;

enum class Holds : uint8_t { count, signed_count, displacement, length, bci, number, klass, type_entry, method };
struct Field {
  std::string_view name;
  Holds holds;
};

// Rows follow a record's fields. The Layout says how many there are.
enum class Rows : uint8_t { none, receivers, receivers_and_methods, returns };

// A record is a header, its fields, its rows, and then, if it has `elements`, a length cell and that many cells.
struct RecordKind {
  std::string_view name;          // as reports print it
  std::string_view hotspot_name;  // as methodData.hpp spells it
  std::span<const Field> fields = {};
  Rows rows = Rows::none;
  std::span<const Field> elements = {};  // the pattern that repeats after the length cell
  std::span<const Field> operands = {};  // the type entries that follow, in a record that extends this kind
  Kind extends = Kind::none;

  consteval uint32_t cell(std::string_view field) const {
    for (uint32_t i = 0; i < fields.size(); ++i)
      if (fields[i].name == field) return i;
    throw "no such field";  // a misspelt name fails the build
  }
};

namespace fields {
inline constexpr Field counter[] = {{"count", Holds::count}};
inline constexpr Field type_check[] = {{"count", Holds::signed_count}};
inline constexpr Field jump[] = {{"taken", Holds::count}, {"displacement", Holds::displacement}};
inline constexpr Field branch[] = {
    {"taken", Holds::count}, {"displacement", Holds::displacement}, {"not_taken", Holds::count}};
inline constexpr Field speculative_trap[] = {{"method", Holds::method}};
inline constexpr Field nonprofiled = {"nonprofiled_count", Holds::count};
inline constexpr Field receiver_row[] = {{"receiver", Holds::klass}, {"count", Holds::count}};
inline constexpr Field method_row[] = {{"method", Holds::method}, {"count", Holds::count}};
inline constexpr Field return_row[] = {
    {"bci", Holds::bci}, {"count", Holds::count}, {"displacement", Holds::displacement}};
inline constexpr Field length = {"length", Holds::length};
inline constexpr Field switch_arm[] = {{"count", Holds::count}, {"displacement", Holds::displacement}};
inline constexpr Field argument[] = {{"modified", Holds::number}};
inline constexpr Field typed_slot[] = {{"slot", Holds::number}, {"type", Holds::type_entry}};
inline constexpr Field array_store[] = {{"array", Holds::type_entry}};
inline constexpr Field array_load[] = {{"array", Holds::type_entry}, {"element", Holds::type_entry}};
inline constexpr Field acmp[] = {{"left", Holds::type_entry}, {"right", Holds::type_entry}};
}  // namespace fields

inline constexpr std::array<RecordKind, kind_count> record_table = {{
    {"none", "free slot"},
    {.name = "bit", .hotspot_name = "BitData", .operands = fields::array_load},
    {"counter", "CounterData", fields::counter},
    {"jump", "JumpData", fields::jump},
    {"type_check", "ReceiverTypeData", fields::type_check, Rows::receivers, {}, fields::array_store},
    {"virtual_call", "VirtualCallData", fields::counter, Rows::receivers_and_methods},
    {"ret", "RetData", fields::counter, Rows::returns},
    {"branch", "BranchData", fields::branch, Rows::none, {}, fields::acmp},
    {"multi_branch", "MultiBranchData", {}, Rows::none, fields::switch_arm},
    {"arg_info", "ArgInfoData", {}, Rows::none, fields::argument},
    {"call_type", "CallTypeData", fields::counter, Rows::none, fields::typed_slot},
    {"virtual_call_type", "VirtualCallTypeData", fields::counter, Rows::receivers_and_methods, fields::typed_slot},
    {"parameters_type", "ParametersTypeData", {}, Rows::none, fields::typed_slot},
    {"speculative_trap", "SpeculativeTrapData", fields::speculative_trap},
    {.name = "array_store", .hotspot_name = "ArrayStoreData", .extends = Kind::type_check},
    {.name = "array_load", .hotspot_name = "ArrayLoadData", .extends = Kind::bit},
    {.name = "acmp", .hotspot_name = "ACmpData", .extends = Kind::branch},
}};

constexpr const RecordKind& record_kind(Kind kind) { return record_table[static_cast<size_t>(kind)]; }
constexpr std::string_view name(Kind kind) { return record_kind(kind).name; }

constexpr bool is_virtual_call(Kind kind) { return kind == Kind::virtual_call || kind == Kind::virtual_call_type; }
constexpr bool is_direct_call(Kind kind) { return kind == Kind::counter || kind == Kind::call_type; }
constexpr bool is_call(Kind kind) { return is_virtual_call(kind) || is_direct_call(kind); }
constexpr bool has_receivers(Kind kind) { return kind == Kind::type_check || is_virtual_call(kind); }
// A call is of one kind whether or not it also has type entries.
constexpr Kind plain_kind(Kind kind) {
  return is_virtual_call(kind) ? Kind::virtual_call : is_direct_call(kind) ? Kind::counter : kind;
}

// Cell numbers that are the same in every Layout. Layout::cell_offset() turns one into bytes.
namespace cell {
inline constexpr uint32_t count = record_kind(Kind::counter).cell("count");  // also of calls, type checks and ret
inline constexpr uint32_t taken = record_kind(Kind::branch).cell("taken");   // also of jumps
inline constexpr uint32_t displacement = record_kind(Kind::branch).cell("displacement");
inline constexpr uint32_t not_taken = record_kind(Kind::branch).cell("not_taken");
inline constexpr uint32_t trap_method = record_kind(Kind::speculative_trap).cell("method");
inline constexpr uint32_t nonprofiled = count + 1;  // only where Layout::has_nonprofiled_count
static_assert(taken == record_kind(Kind::jump).cell("taken"));
static_assert(displacement == record_kind(Kind::jump).cell("displacement"));
static_assert(count == record_kind(Kind::type_check).cell("count"));

// Arm 0 of a switch is its default; case i, in bytecode order, is arm i + 1.
constexpr uint32_t arm_count(uint32_t arm) { return 1 + 2 * arm; }
constexpr uint32_t arm_displacement(uint32_t arm) { return arm_count(arm) + 1; }
constexpr uint32_t ret_bci(uint32_t row) { return count + 1 + 3 * row; }
constexpr uint32_t ret_count(uint32_t row) { return ret_bci(row) + 1; }
constexpr uint32_t ret_displacement(uint32_t row) { return ret_bci(row) + 2; }
}  // namespace cell

// Byte offsets in a record's header.
namespace record_header {
inline constexpr uint32_t tag = 0;
inline constexpr uint32_t flags = 1;
inline constexpr uint32_t bci = 2;    // 16 bits
inline constexpr uint32_t traps = 4;  // 32 bits; JDK 8 uses the top of the flags byte instead
}  // namespace record_header

}  // namespace mda
