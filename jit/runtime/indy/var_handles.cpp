// VarHandles for fields, array elements and views of bytes.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/indy/access_mode.h>
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/values.h>

namespace mda::jit {
namespace {

// What a handle refers to. The Java object holds just this struct's address.
struct Variable {
  VariableShape shape;
  Klass* type;
  Klass* holder;  // of the first coordinate
  const JavaField* field = nullptr;
  bool swapped = false;

  size_t coordinates() const { return std::min<size_t>(static_cast<size_t>(shape), 2); }
};

struct AccessSite {
  AccessMode mode;
  std::span<JavaField> arguments;  // the handle, its coordinates, then the operands
  Klass* result;
  DirectAccess direct;
  Klass* stub_class = nullptr;
  std::atomic<const Variable*> considered = nullptr;  // for direct access, most lately
  std::atomic<bool> is_direct = false;
};

Klass& handle_class() {
  static std::atomic<Klass*> klass;
  return *made_once(klass, [] {
    Klass& base = known<"java/lang/invoke/VarHandle">();
    ClassWriter writer{runtime().classes().hidden_name(base, "Direct"), base.name};
    writer.add_field(access::private_, "variable", "J");
    // Arguments are always converted, so exactness changes nothing for a program that runs on java.
    for (const char* name : {"withInvokeExactBehavior", "withInvokeBehavior"}) {
      writer.add_method(access::public_, name, "()Ljava/lang/invoke/VarHandle;", 1);
      writer.load(ValueKind::reference, 0);
      writer.return_(ValueKind::reference);
    }
    return &define_generated(writer, base);
  });
}

Variable*& variable_of(Object* handle) { return handle_class().fields[0].in<Variable*>(non_null(handle)); }

Object* new_handle(const Variable& variable) {
  Object* handle = runtime().heap().new_object(handle_class());
  variable_of(handle) = runtime().low().make<Variable>(variable);
  return handle;
}

Object* field_handle(Klass& receiver, const JavaField& field) {
  if (field.is_static()) initialize(*field.holder);
  return new_handle({field.is_static() ? VariableShape::static_field : VariableShape::instance_field,
                     &runtime().classes().load_type(field.descriptor, field.holder->loader), &receiver, &field});
}

Object* find_field_handle(Object* holder, Object* name, Object* type, bool is_static) {
  Klass& klass = klass_of(non_null(holder));
  const std::string field_name = to_modified_utf8(name);
  const JavaField* field = find_field(klass, field_name, klass_of(non_null(type)).descriptor());
  const std::string description = fmt::format("{}.{}/{}/{}", klass.java_name(), field_name, klass_of(type).java_name(),
                                              is_static ? "getStatic" : "getField");
  if (!field) throw_java("java/lang/NoSuchFieldException", "no such field: " + description);
  if (field->is_static() != is_static) throw_java("java/lang/IllegalAccessException", "no such field: " + description);
  return field_handle(klass, *field);
}

Object* view_handle(VariableShape shape, Klass& holder, Object* view_class, Object* order) {
  Klass* type = klass_of(non_null(view_class)).element;
  if (!type || !type->is_primitive() || info(type->kind).size_log2 == 0)
    throw_java("java/lang/UnsupportedOperationException");
  return new_handle({shape, type, &holder, nullptr, to_utf8(field<Object*>(non_null(order), "name")) == "BIG_ENDIAN"});
}

[[noreturn]] void throw_wrong_type(std::string_view problem) {
  throw_java("java/lang/invoke/WrongMethodTypeException", problem);
}

Value converted(Value value, Klass& type) {
  if (value.kind == type.kind && (type.is_primitive() || type.depth == 0)) return value;
  if (const auto result = convert_value(value, type)) return *result;
  if (value.kind != ValueKind::reference)
    throw_wrong_type(fmt::format("cannot convert {} to {}", info(value.kind).name, type.java_name()));
  throw_java("java/lang/ClassCastException",
             fmt::format("Cannot cast {} to {}", dotted(non_null(from_address<Object>(value.bits))->klass().name),
                         dotted(type.name)));
}

void check_view_index(int32_t index, int32_t length, std::string_view error) {
  if (index < 0 || index >= length)
    throw_java(error, fmt::format("Index {} out of bounds for length {}", index, length));
}

// `operands` are checked against an array's own element type.
char* locate(const Variable& variable, const Value* coordinates, std::span<const Value> operands) {
  if (variable.shape == VariableShape::static_field) return &variable.field->in<char>(nullptr);
  Object* base = non_null(from_address<Object>(converted(coordinates[0], *variable.holder).bits));
  if (variable.shape == VariableShape::instance_field) return &variable.field->in<char>(base);

  const auto index =
      static_cast<int32_t>(converted(coordinates[1], runtime().classes().primitive(ValueKind::int_)).bits);
  const int32_t width = 1 << info(variable.type->kind).size_log2;
  constexpr std::string_view out_of_bounds = "java/lang/IndexOutOfBoundsException";
  if (variable.shape == VariableShape::buffer) {
    check_view_index(index, known_field<int32_t, "java/nio/Buffer", "limit">(base) - width + 1, out_of_bounds);
    if (!operands.empty() && known_field<bool, "java/nio/ByteBuffer", "isReadOnly">(base))
      throw_java("java/nio/ReadOnlyBufferException");
    return from_address<char>(known_field<uint64_t, "java/nio/ByteBuffer", "hb">(base) +
                              known_field<uint64_t, "java/nio/Buffer", "address">(base)) +
           index;
  }
  auto* array = static_cast<Array*>(base);
  if (variable.shape == VariableShape::bytes) {
    check_view_index(index, array->length - width + 1, out_of_bounds);
    return array->data<char>() + index;
  }
  check_view_index(index, array->length, "java/lang/ArrayIndexOutOfBoundsException");
  if (!operands.empty() && operands.back().kind == ValueKind::reference && operands.back().bits != 0) {
    Klass& stored = from_address<Object>(operands.back().bits)->klass();
    if (!is_subtype(stored, *array->klass().element)) throw JavaException(make_array_store(stored));
  }
  return array->data<char>() + static_cast<ptrdiff_t>(index) * width;
}

uint64_t combine(AccessMode::Operation operation, Value old, uint64_t operand) {
  const bool floating = old.kind == ValueKind::float_ || old.kind == ValueKind::double_;
  if (old.kind == ValueKind::reference || (operation == AccessMode::add ? old.kind == ValueKind::boolean : floating))
    throw_java("java/lang/UnsupportedOperationException");
  if (old.kind == ValueKind::float_) return to_bits(from_bits<float>(old.bits) + from_bits<float>(operand));
  if (old.kind == ValueKind::double_) return to_bits(from_bits<double>(old.bits) + from_bits<double>(operand));
  switch (operation) {
    case AccessMode::add: return old.bits + operand;
    case AccessMode::bit_or: return old.bits | operand;
    case AccessMode::bit_and: return old.bits & operand;
    default: return old.bits ^ operand;
  }
}

Value in_view_order(const Variable& variable, Value value) {
  if (!variable.swapped) return value;
  return value_from_bits(value.kind, __builtin_bswap64(value.bits) >> (64 - (8 << info(value.kind).size_log2)));
}

bool is_always_a(const JavaField& argument, Klass& type) {
  if (argument.kind != ValueKind::reference || argument.descriptor == "Ljava/lang/Void;")
    return true;  // Void is null's type
  Klass* klass = runtime().classes().peek(class_name_of(argument.descriptor), argument.holder->loader);
  return klass && is_subtype(*klass, type);
}

void consider_direct_access(AccessSite& site, Object* handle, const Variable& variable) {
  if (site.is_direct || site.considered == &variable) return;
  const VmLock lock;
  site.considered = &variable;
  if (variable.shape != site.direct.shape() || variable.type->kind != site.direct.kind()) return;
  if (!is_always_a(site.arguments[1], *variable.holder)) return;
  for (const JavaField& operand : site.arguments.last(site.mode.operands))
    if (!is_always_a(operand, *variable.type)) return;
  if (!site.result->is_primitive() && !is_subtype(*variable.type, *site.result)) return;
  // Other threads may be in the stub, so this happens once, and the handle comes last.
  if (site.is_direct.exchange(true)) return;
  site.stub_class->declared_field("holder")->in<Object*>(nullptr) = mirror_of(*variable.holder);
  site.stub_class->declared_field("offset")->in<int64_t>(nullptr) = variable.field ? variable.field->offset : 0;
  site.stub_class->declared_field("swapped")->in<bool>(nullptr) = variable.swapped;
  std::atomic_signal_fence(std::memory_order_release);
  site.stub_class->declared_field("handle")->in<Object*>(nullptr) = handle;
}

// Returns what the variable held before.
Value operate(const AccessMode& mode, const Variable& variable, char* address, std::span<const Value> operands) {
  const auto exchange = [&](Value expected, Value value) {
    return in_view_order(
        variable, compare_and_exchange(in_view_order(variable, expected), in_view_order(variable, value), address));
  };
  if (operands.size() == 2) return exchange(operands[0], operands[1]);
  Value old = in_view_order(variable, load_value(variable.type->kind, address));
  if (mode.operation == AccessMode::set) {
    store_value(in_view_order(variable, operands[0]), address);
    if (mode.is_volatile) full_fence();
  }
  while (mode.operation > AccessMode::set) {
    const Value expected = old;
    old = exchange(old, mode.operation == AccessMode::exchange
                            ? operands[0]
                            : Value{old.kind, combine(mode.operation, old, operands[0].bits)});
    if (old.bits == expected.bits) break;
  }
  return old;
}

uint64_t access_variable(AccessSite& site) {
  constexpr size_t most_arguments = 5;
  Value arguments[most_arguments] = {};
  for (size_t i = 0; i < std::min(site.arguments.size(), most_arguments); ++i) {
    arguments[i] = take_spilled(site.arguments[i]);
  }
  const Variable& variable = *variable_of(from_address<Object>(arguments[0].bits));
  const AccessMode::Operation operation = site.mode.operation;
  if (site.arguments.size() != 1 + variable.coordinates() + site.mode.operands)
    throw_wrong_type(fmt::format("wrong number of arguments for {}", site.mode.stem));
  if (operation != AccessMode::get && variable.field && variable.field->is_final())
    throw_java("java/lang/UnsupportedOperationException");
  consider_direct_access(site, from_address<Object>(arguments[0].bits), variable);
  const std::span operands{arguments + 1 + variable.coordinates(), site.mode.operands};
  for (Value& operand : operands) operand = converted(operand, *variable.type);

  Value result = operate(site.mode, variable, locate(variable, arguments + 1, operands), operands);
  if (operation == AccessMode::compare_and_set) result = {ValueKind::boolean, result.bits == operands[0].bits};
  return site.result->kind == ValueKind::void_ ? 0 : converted(result, *site.result).bits;
}

template <class Result>
void* access_entry() {
  return native_entry([](AccessSite* site) { return from_bits<Result>(access_variable(*site)); });
}

}  // namespace

JavaMethod& link_var_handle_call(Klass& host, std::string_view access_mode, std::string_view descriptor) {
  Klass& result = runtime().classes().load_type(result_type(descriptor), host.loader);
  const AccessMode mode = *find_access_mode(access_mode);
  const std::string stub_descriptor = fmt::format("(Ljava/lang/invoke/VarHandle;{}", descriptor.substr(1));
  AccessSite& site =
      *new (runtime().low().allocate(sizeof(AccessSite))) AccessSite{mode, {}, &result, {mode, stub_descriptor}};
  void* native = result.kind == ValueKind::float_    ? access_entry<float>()
                 : result.kind == ValueKind::double_ ? access_entry<double>()
                                                     : access_entry<uint64_t>();
  const SpillingSite stub = make_spilling_site(host, "VarHandle", stub_descriptor, Spill::as_they_are, native, &site,
                                               [&](ClassWriter& writer) { site.direct.emit(writer); });
  site.stub_class = stub.entry->holder;
  site.arguments = stub.arguments;
  return *stub.entry;
}

void add_var_handle_natives(Natives& natives) {
  natives.in("java/lang/invoke/VarHandle")
      .no_op("<clinit>")
      .add("varType", [](Object* self) { return mirror_of(*variable_of(self)->type); })
      .add("coordinateTypes", [](Object* self) {
        Klass* const types[] = {variable_of(self)->holder, &runtime().classes().primitive(ValueKind::int_)};
        Array* mirrors = new_mirror_array(std::span{types, variable_of(self)->coordinates()});
        return call_static("java/util/List", "of([", mirrors);
      });
  natives.in("java/lang/invoke/MethodHandles")
      .no_op("<clinit>")
      .add("arrayElementVarHandle",
           [](Object* array_class) {
             Klass& klass = klass_of(non_null(array_class));
             if (!klass.is_array())
               throw_java("java/lang/IllegalArgumentException", "not an array: " + klass.java_name());
             return new_handle({VariableShape::element, klass.element, &klass});
           })
      .add("byteArrayViewVarHandle",
           [](Object* view, Object* order) { return view_handle(VariableShape::bytes, known<"[B">(), view, order); })
      .add("byteBufferViewVarHandle", [](Object* view, Object* order) {
        return view_handle(VariableShape::buffer, known<"java/nio/ByteBuffer">(), view, order);
      });
  natives.in("java/lang/invoke/MethodHandles$Lookup")
      .add("<clinit>",
           [] {
             constexpr int32_t unconditional = 0x20;
             Klass& lookup = known<"java/lang/invoke/MethodHandles$Lookup">();
             static_field<Object*>(lookup, "PUBLIC_LOOKUP") =
                 construct(lookup.name, "(Ljava/lang/Class;Ljava/lang/Class;I)", mirror_of(known<"java/lang/Object">()),
                           nullptr, unconditional);
           })
      .add("findVarHandle", [](Object*, Object* holder, Object* name,
                               Object* type) { return find_field_handle(holder, name, type, false); })
      .add("findStaticVarHandle", [](Object*, Object* holder, Object* name,
                                     Object* type) { return find_field_handle(holder, name, type, true); })
      .add("unreflectVarHandle", [](Object*, Object* reflected) {
        const JavaField& field = reflected_field(reflected);
        return field_handle(*field.holder, field);
      });
  const auto refuse = [] { runtime().unsupported("method handles"); };
  natives.in("java/lang/invoke/MethodHandles$Lookup").add("resolveOrFail", refuse);
  for (const char* name : {"java/lang/invoke/MethodHandle", "java/lang/invoke/MethodHandleImpl",
                           "java/lang/invoke/MethodHandleNatives", "java/lang/invoke/LambdaForm"})
    natives.in(name).add("<clinit>", refuse);
}

}  // namespace mda::jit
