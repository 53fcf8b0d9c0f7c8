// Writes class files. Pool entries are not shared: these classes are small and parsed once.
#include <fmt/core.h>
#include <mda/jit/classfile/class_writer.h>

namespace mda::jit {
namespace {

void put_u2(std::vector<uint8_t>& out, size_t value) {
  out.push_back(static_cast<uint8_t>(value >> 8));
  out.push_back(static_cast<uint8_t>(value));
}

void put_u4(std::vector<uint8_t>& out, size_t value) {
  put_u2(out, value >> 16);
  put_u2(out, value);
}

void put_all(std::vector<uint8_t>& out, const auto& bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

// Typed opcodes come in runs, in the order int, long, float, double, reference, void.
int run_position(ValueKind kind) {
  switch (kind) {
    case ValueKind::long_: return 1;
    case ValueKind::float_: return 2;
    case ValueKind::double_: return 3;
    case ValueKind::reference: return 4;
    case ValueKind::void_: return 5;
    default: return 0;
  }
}

Opcode typed(Opcode int_form, ValueKind kind) {
  return static_cast<Opcode>(static_cast<int>(int_form) + run_position(kind));
}

}  // namespace

ValueKind unboxed_kind(std::string_view descriptor) {
  for (const ValueKind kind : primitive_kinds)
    if (kind != ValueKind::void_ && class_name_of(descriptor) == info(kind).box) return kind;
  return ValueKind::reference;
}

ClassWriter::ClassWriter(std::string name, std::string_view super_name)
    : name_(std::move(name)),
      this_index_(constant(PoolTag::class_, {utf8(name_)})),
      super_index_(constant(PoolTag::class_, {utf8(super_name)})) {}

uint16_t ClassWriter::utf8(std::string_view text) {
  if (text.size() > UINT16_MAX) throw ClassFormatError("A name in a generated class is too long");
  const uint16_t index = constant(PoolTag::utf8, {static_cast<uint16_t>(text.size())});
  put_all(pool_, text);
  return index;
}

uint16_t ClassWriter::constant(PoolTag tag, std::initializer_list<uint16_t> words) {
  if (pool_count_ >= UINT16_MAX - 1) throw ClassFormatError("A generated class has too many constants");
  pool_.push_back(static_cast<uint8_t>(tag));
  for (const uint16_t word : words) put_u2(pool_, word);
  return pool_count_++;
}

void ClassWriter::add_interface(std::string_view interface) {
  put_u2(interfaces_, constant(PoolTag::class_, {utf8(interface)}));
}

void ClassWriter::add_field(uint16_t flags, std::string_view field_name, std::string_view descriptor) {
  for (const uint16_t word : {flags, utf8(field_name), utf8(descriptor), uint16_t{0}}) put_u2(fields_, word);
  ++field_count_;
}

void ClassWriter::add_method(uint16_t flags, std::string_view method_name, std::string_view descriptor,
                             size_t max_stack) {
  end_method();
  const uint16_t attribute_count = flags & (access::native | access::abstract) ? 0 : 1;
  for (const uint16_t word : {flags, utf8(method_name), utf8(descriptor), attribute_count}) put_u2(methods_, word);
  ++method_count_;
  max_stack_ = max_stack;
  max_locals_ = Signature{descriptor, !(flags & access::static_)}.argument_slots();
}

void ClassWriter::end_method() {
  if (code_.empty()) return;
  constexpr size_t fixed_part = 12;
  put_u2(methods_, utf8("Code"));
  put_u4(methods_, fixed_part + code_.size());
  put_u2(methods_, max_stack_);
  put_u2(methods_, max_locals_);
  put_u4(methods_, code_.size());
  put_all(methods_, code_);
  put_u4(methods_, 0);  // no handlers and no attributes
  code_.clear();
}

std::vector<uint8_t> ClassWriter::finish() {
  end_method();
  Buffer out;
  put_u4(out, 0xcafebabe);
  put_u4(out, version_of_release(17));
  put_u2(out, pool_count_);
  put_all(out, pool_);
  put_u2(out, access::final_ | access::super | access::synthetic);
  put_u2(out, this_index_);
  put_u2(out, super_index_);
  put_u2(out, interfaces_.size() / 2);
  put_all(out, interfaces_);
  put_u2(out, field_count_);
  put_all(out, fields_);
  put_u2(out, method_count_);
  put_all(out, methods_);
  put_u2(out, 0);
  return out;
}

void ClassWriter::pool_op(Opcode opcode, uint16_t index) {
  op(opcode);
  put_u2(code_, index);
}

void ClassWriter::type_op(Opcode opcode, std::string_view class_name) {
  pool_op(opcode, constant(PoolTag::class_, {utf8(class_name)}));
}

uint16_t ClassWriter::member_op(Opcode opcode, std::string_view class_name, std::string_view member,
                                std::string_view descriptor, bool of_interface) {
  const PoolTag tag = opcode <= Opcode::putfield ? PoolTag::field
                      : of_interface             ? PoolTag::interface_method
                                                 : PoolTag::method;
  const uint16_t holder = class_name == name_ ? this_index_ : constant(PoolTag::class_, {utf8(class_name)});
  const uint16_t index = constant(tag, {holder, constant(PoolTag::name_and_type, {utf8(member), utf8(descriptor)})});
  pool_op(opcode, index);
  if (opcode == Opcode::invokeinterface) put_u2(code_, Signature{descriptor, true}.argument_slots() << 8);
  return index;
}

void ClassWriter::push_int(int16_t value) { pool_op(Opcode::sipush, static_cast<uint16_t>(value)); }
void ClassWriter::push_string(std::string_view text) {
  pool_op(Opcode::ldc_w, constant(PoolTag::string, {utf8(text)}));
}
void ClassWriter::push_class(std::string_view class_name) { type_op(Opcode::ldc_w, class_name); }

void ClassWriter::push_long(uint64_t value) {
  const auto part = [&](int shift) { return static_cast<uint16_t>(value >> shift); };
  pool_op(Opcode::ldc2_w, constant(PoolTag::long_, {part(48), part(32), part(16), part(0)}));
  ++pool_count_;
}

void ClassWriter::local_op(Opcode int_form, ValueKind kind, size_t slot) {
  op(typed(int_form, kind));
  code_.push_back(static_cast<uint8_t>(slot));
}

void ClassWriter::return_(ValueKind kind) { op(typed(Opcode::ireturn, kind)); }

size_t ClassWriter::branch(Opcode opcode) {
  const size_t bci = code_.size();
  pool_op(opcode, 0);
  return bci;
}

void ClassWriter::bind(size_t branch_bci) {
  const size_t distance = code_.size() - branch_bci;
  code_[branch_bci + 1] = static_cast<uint8_t>(distance >> 8);
  code_[branch_bci + 2] = static_cast<uint8_t>(distance);
}

void ClassWriter::widen(ValueKind from, ValueKind to) {
  // The conversions run i2l, i2f, i2d, l2i, l2f, l2d, f2i, f2l, f2d.
  const int source = run_position(from), target = run_position(to);
  if (target > source) op(static_cast<Opcode>(static_cast<int>(Opcode::i2l) + 3 * source + target - 1));
}

void ClassWriter::convert(std::string_view from, std::string_view to) {
  const ValueKind source = kind_of(from), target = kind_of(to);
  if (from == to || source == ValueKind::void_) return;
  if (target == ValueKind::void_) {
    op(info(source).slots == 2 ? Opcode::pop2 : Opcode::pop);
  } else if (source != ValueKind::reference && target != ValueKind::reference) {
    widen(source, target);
  } else if (source != ValueKind::reference) {
    const ValueKind boxed = unboxed_kind(to) == ValueKind::reference ? source : unboxed_kind(to);
    widen(source, boxed);
    member_op(Opcode::invokestatic, info(boxed).box, "valueOf",
              fmt::format("({})L{};", info(boxed).letter, info(boxed).box));
  } else if (target != ValueKind::reference) {
    const bool known_box = unboxed_kind(from) != ValueKind::reference;
    const ValueKind held = known_box ? unboxed_kind(from) : target;
    const bool numeric = held != ValueKind::boolean && held != ValueKind::char_;
    const std::string_view box = numeric && !known_box ? "java/lang/Number" : info(held).box;
    if (!known_box) type_op(Opcode::checkcast, box);
    member_op(Opcode::invokevirtual, box, fmt::format("{}Value", info(held).name),
              fmt::format("(){}", info(held).letter));
    widen(held, target);
  } else if (to != "Ljava/lang/Object;") {
    type_op(Opcode::checkcast, class_name_of(to));
  }
}

}  // namespace mda::jit
