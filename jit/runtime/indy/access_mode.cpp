// The stub's locals are the handle, then an object or an array and an index, then the operands.
#include <fmt/core.h>
#include <mda/jit/runtime/indy/access_mode.h>
#include <mda/jit/runtime/objects/object.h>

namespace mda::jit {
namespace {

constexpr AccessMode access_modes[] = {{"get", AccessMode::get, 0},
                                       {"set", AccessMode::set, 1},
                                       {"compareAndSet", AccessMode::compare_and_set, 2},
                                       {"weakCompareAndSet", AccessMode::compare_and_set, 2},
                                       {"compareAndExchange", AccessMode::compare_and_exchange, 2},
                                       {"getAndSet", AccessMode::exchange, 1},
                                       {"getAndAdd", AccessMode::add, 1},
                                       {"getAndBitwiseOr", AccessMode::bit_or, 1},
                                       {"getAndBitwiseAnd", AccessMode::bit_and, 1},
                                       {"getAndBitwiseXor", AccessMode::bit_xor, 1}};

constexpr std::string_view unsafe_class = "jdk/internal/misc/Unsafe";
constexpr size_t handle_slot = 0, base_slot = 1, index_slot = 2;

template <class T>
T by_kind(ValueKind kind, T for_int, T for_long, T for_reference) {
  return kind == ValueKind::int_ ? for_int : kind == ValueKind::long_ ? for_long : for_reference;
}

std::string_view unsafe_type(ValueKind kind) { return by_kind(kind, "I", "J", "Ljava/lang/Object;"); }
std::string_view unsafe_suffix(ValueKind kind) { return by_kind(kind, "Int", "Long", "Reference"); }

}  // namespace

const AccessMode* find_access_mode(std::string_view method_name) {
  for (const AccessMode& mode : access_modes)
    for (const std::string_view order : {"", "Volatile", "Acquire", "Release", "Opaque", "Plain"})
      if (method_name.starts_with(mode.stem) && method_name.substr(mode.stem.size()) == order) return &mode;
  return nullptr;
}

DirectAccess::DirectAccess(const AccessMode& mode, std::string_view stub_descriptor)
    : operation_(mode.operation), result_(kind_of(result_type(stub_descriptor))) {
  const auto types = parameter_types(stub_descriptor);
  const size_t coordinates = types.size() - 1 - mode.operands;
  if (operation_ > AccessMode::add || (coordinates != 1 && coordinates != 2)) return;
  const ValueKind kind = mode.operands == 0 ? result_ : kind_of(types.back());
  const ValueKind natural_result = operation_ == AccessMode::compare_and_set ? ValueKind::boolean : kind;
  const bool result_fits = result_ == ValueKind::void_ ? operation_ != AccessMode::compare_and_set
                                                       : result_ == natural_result && operation_ != AccessMode::set;
  const bool kind_fits = kind == ValueKind::int_ || kind == ValueKind::long_ ||
                         (kind == ValueKind::reference && operation_ != AccessMode::add);
  if (!result_fits || !kind_fits || kind_of(types[base_slot]) != ValueKind::reference) return;
  if (mode.operands == 2 && kind_of(types[types.size() - 2]) != kind) return;
  if (coordinates == 2) {
    if (types[index_slot] != "I") return;
    shape_ = types[base_slot] == "[B" ? VariableShape::bytes : VariableShape::element;
    if (shape_ == VariableShape::bytes && (kind == ValueKind::reference || operation_ > AccessMode::set)) return;
  }
  kind_ = kind;
}

void DirectAccess::emit(ClassWriter& writer) const {
  if (!possible()) return;
  writer.add_field(access::static_, "handle", "Ljava/lang/Object;");
  writer.add_field(access::static_, "offset", "J");
  writer.add_field(access::static_, "swapped", "Z");
  std::vector<size_t> otherwise;
  for (const size_t slot : {handle_slot, base_slot}) {
    writer.load(ValueKind::reference, slot);
    otherwise.push_back(writer.branch(Opcode::ifnull));
  }
  writer.load(ValueKind::reference, handle_slot);
  writer.member_op(Opcode::getstatic, writer.name(), "handle", "Ljava/lang/Object;");
  otherwise.push_back(writer.branch(Opcode::if_acmpne));
  if (shape_ == VariableShape::bytes) {
    writer.load(ValueKind::int_, index_slot);
    otherwise.push_back(writer.branch(Opcode::iflt));
    writer.load(ValueKind::int_, index_slot);
    writer.load(ValueKind::reference, base_slot);
    writer.op(Opcode::arraylength);
    writer.push_int(static_cast<int16_t>(1 << info(kind_).size_log2));
    writer.op(Opcode::isub);
    otherwise.push_back(writer.branch(Opcode::if_icmpgt));
  }
  emit_operation(writer);
  for (const size_t branch : otherwise) writer.bind(branch);
}

void DirectAccess::emit_operation(ClassWriter& writer) const {
  const bool compares = operation_ == AccessMode::compare_and_set;
  if (compares || result_ != ValueKind::void_) load_variable(writer);
  size_t if_different = 0;
  if (compares) {
    load_operand(writer, 0);
    if (kind_ == ValueKind::long_) writer.op(Opcode::lcmp);
    if_different = writer.branch(by_kind(kind_, Opcode::if_icmpne, Opcode::ifne, Opcode::if_acmpne));
  }
  if (operation_ != AccessMode::get) {
    push_location(writer);
    load_operand(writer, compares ? 1 : 0);
    if (operation_ == AccessMode::add) {
      load_variable(writer);
      writer.op(kind_ == ValueKind::int_ ? Opcode::iadd : Opcode::ladd);
    }
    store_variable(writer);
  }
  if (compares) {
    writer.push_int(1);
    writer.return_(result_);
    writer.bind(if_different);
    writer.push_int(0);
  }
  writer.return_(result_);
}

void DirectAccess::push_location(ClassWriter& writer) const {
  if (shape_ != VariableShape::element)
    writer.member_op(Opcode::getstatic, unsafe_class, "theUnsafe", descriptor_of(unsafe_class));
  writer.load(ValueKind::reference, base_slot);
  if (shape_ == VariableShape::instance_field) return writer.member_op(Opcode::getstatic, writer.name(), "offset", "J");
  writer.load(ValueKind::int_, index_slot);
  if (shape_ == VariableShape::element) return;
  writer.op(Opcode::i2l);
  writer.push_long(array_data_offset);
  writer.op(Opcode::ladd);
}

void DirectAccess::load_variable(ClassWriter& writer) const {
  push_location(writer);
  if (shape_ == VariableShape::element)
    return writer.op(by_kind(kind_, Opcode::iaload, Opcode::laload, Opcode::aaload));
  writer.member_op(Opcode::invokevirtual, unsafe_class, fmt::format("get{}", unsafe_suffix(kind_)),
                   fmt::format("(Ljava/lang/Object;J){}", unsafe_type(kind_)));
  swap_if_needed(writer);
}

void DirectAccess::store_variable(ClassWriter& writer) const {
  if (shape_ == VariableShape::element)
    return writer.op(by_kind(kind_, Opcode::iastore, Opcode::lastore, Opcode::aastore));
  swap_if_needed(writer);
  writer.member_op(Opcode::invokevirtual, unsafe_class, fmt::format("put{}", unsafe_suffix(kind_)),
                   fmt::format("(Ljava/lang/Object;J{})V", unsafe_type(kind_)));
}

void DirectAccess::swap_if_needed(ClassWriter& writer) const {
  if (shape_ != VariableShape::bytes) return;
  writer.member_op(Opcode::getstatic, writer.name(), "swapped", "Z");
  const size_t if_native_order = writer.branch(Opcode::ifeq);
  writer.member_op(Opcode::invokestatic, info(kind_).box, "reverseBytes", fmt::format("({0}){0}", unsafe_type(kind_)));
  writer.bind(if_native_order);
}

void DirectAccess::load_operand(ClassWriter& writer, size_t index) const {
  const size_t first = shape_ == VariableShape::instance_field ? index_slot : index_slot + 1;
  writer.load(kind_, first + index * info(kind_).slots);
}

}  // namespace mda::jit
