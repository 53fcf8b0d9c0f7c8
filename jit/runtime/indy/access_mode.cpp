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

constexpr std::string_view unsafe_class = "jdk/internal/misc/Unsafe", object_type = "Ljava/lang/Object;";
constexpr size_t handle_slot = 0, base_slot = 1, index_slot = 2;

std::string_view unsafe_type(ValueKind kind) {
  return kind == ValueKind::int_ ? "I" : kind == ValueKind::long_ ? "J" : object_type;
}
std::string_view unsafe_suffix(ValueKind kind) {
  return kind == ValueKind::int_ ? "Int" : kind == ValueKind::long_ ? "Long" : "Reference";
}

}  // namespace

std::optional<AccessMode> find_access_mode(std::string_view method_name) {
  for (AccessMode mode : access_modes) {
    for (const std::string_view order : {"", "Volatile", "Acquire", "Release", "Opaque", "Plain"}) {
      mode.is_volatile = order == "Volatile";
      if (method_name.starts_with(mode.stem) && method_name.substr(mode.stem.size()) == order) return mode;
    }
  }
  return std::nullopt;
}

DirectAccess::DirectAccess(const AccessMode& mode, std::string_view stub_descriptor)
    : mode_(mode), result_(kind_of(result_type(stub_descriptor))) {
  const auto types = parameter_types(stub_descriptor);
  const AccessMode::Operation operation = mode.operation;
  const size_t coordinates = types.size() - 1 - mode.operands;
  if (operation > AccessMode::add || (coordinates != 1 && coordinates != 2)) return;
  const ValueKind kind = mode.operands == 0 ? result_ : kind_of(types.back());
  const ValueKind natural_result = operation == AccessMode::compare_and_set ? ValueKind::boolean : kind;
  const bool result_fits = result_ == ValueKind::void_ || (result_ == natural_result && operation != AccessMode::set);
  const bool kind_fits = kind == ValueKind::int_ || kind == ValueKind::long_ ||
                         (kind == ValueKind::reference && operation != AccessMode::add);
  if (!result_fits || !kind_fits || kind_of(types[base_slot]) != ValueKind::reference) return;
  if (mode.operands == 2 && kind_of(types[types.size() - 2]) != kind) return;
  if (coordinates == 2) {
    if (types[index_slot] != "I") return;
    shape_ = types[base_slot] == "[B" ? VariableShape::bytes : VariableShape::element;
    if (shape_ == VariableShape::bytes && (kind == ValueKind::reference || operation > AccessMode::set)) return;
  }
  kind_ = kind;
}

void DirectAccess::emit(ClassWriter& writer) const {
  if (!possible()) return;
  writer.add_field(access::static_, "handle", object_type);
  writer.add_field(access::static_, "holder", object_type);
  writer.add_field(access::static_, "offset", "J");
  writer.add_field(access::static_, "swapped", "Z");
  std::vector<size_t> otherwise;
  for (const size_t slot : {handle_slot, base_slot}) {
    writer.load(ValueKind::reference, slot);
    otherwise.push_back(writer.branch(Opcode::ifnull));
  }
  writer.load(ValueKind::reference, handle_slot);
  writer.member_op(Opcode::getstatic, writer.name(), "handle", object_type);
  otherwise.push_back(writer.branch(Opcode::if_acmpne));
  if (shape_ != VariableShape::instance_field) check_element(writer, otherwise);
  emit_operation(writer);
  for (const size_t branch : otherwise) writer.bind(branch);
}

void DirectAccess::check_element(ClassWriter& writer, std::vector<size_t>& otherwise) const {
  writer.load(ValueKind::int_, index_slot);
  otherwise.push_back(writer.branch(Opcode::iflt));
  writer.load(ValueKind::int_, index_slot);
  writer.load(ValueKind::reference, base_slot);
  writer.op(Opcode::arraylength);
  writer.push_int(static_cast<int16_t>(shape_ == VariableShape::bytes ? 1 << info(kind_).size_log2 : 1));
  writer.op(Opcode::isub);
  otherwise.push_back(writer.branch(Opcode::if_icmpgt));
  if (kind_ != ValueKind::reference || mode_.operation == AccessMode::get) return;
  // An array of a subclass needs a store check.
  writer.load(ValueKind::reference, base_slot);
  writer.member_op(Opcode::invokevirtual, "java/lang/Object", "getClass", "()Ljava/lang/Class;");
  writer.member_op(Opcode::getstatic, writer.name(), "holder", object_type);
  otherwise.push_back(writer.branch(Opcode::if_acmpne));
}

// The compiler moves no access across one of Unsafe's, which on x86 leaves only a volatile store in need of a fence.
void DirectAccess::emit_operation(ClassWriter& writer) const {
  constexpr std::string_view verbs[] = {"get", "put", "compareAndSet", "getAndSet", "getAndAdd"};
  const std::string_view type = unsafe_type(kind_);
  push_location(writer);
  std::string operands;
  for (size_t i = 0; i < mode_.operands; ++i, operands += type) {
    writer.load(kind_, (shape_ == VariableShape::instance_field ? index_slot : index_slot + 1) + i * info(kind_).slots);
    swap_if_needed(writer);
  }
  const bool sets = mode_.operation == AccessMode::set;
  writer.member_op(
      Opcode::invokevirtual, unsafe_class,
      fmt::format("{}{}{}", verbs[mode_.operation], unsafe_suffix(kind_), sets && mode_.is_volatile ? "Volatile" : ""),
      fmt::format("({}J{}){}", object_type, operands,
                  sets                                             ? "V"
                  : mode_.operation == AccessMode::compare_and_set ? "Z"
                                                                   : type));
  if (!sets) swap_if_needed(writer);
  writer.return_(result_);
}

void DirectAccess::push_location(ClassWriter& writer) const {
  writer.member_op(Opcode::getstatic, unsafe_class, "theUnsafe", descriptor_of(unsafe_class));
  writer.load(ValueKind::reference, base_slot);
  if (shape_ == VariableShape::instance_field) return writer.member_op(Opcode::getstatic, writer.name(), "offset", "J");
  writer.load(ValueKind::int_, index_slot);
  writer.op(Opcode::i2l);
  writer.push_int(shape_ == VariableShape::element ? info(kind_).size_log2 : 0);
  writer.op(Opcode::lshl);
  writer.push_long(array_data_offset);
  writer.op(Opcode::ladd);
}

void DirectAccess::swap_if_needed(ClassWriter& writer) const {
  if (shape_ != VariableShape::bytes) return;
  writer.member_op(Opcode::getstatic, writer.name(), "swapped", "Z");
  const size_t if_native_order = writer.branch(Opcode::ifeq);
  writer.member_op(Opcode::invokestatic, info(kind_).box, "reverseBytes", fmt::format("({0}){0}", unsafe_type(kind_)));
  writer.bind(if_native_order);
}

}  // namespace mda::jit
