// The Parser's fields, arrays and allocation.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/frontend/shortcuts.h>
#include <mda/jit/runtime/linker.h>

namespace mda::jit::ir {

namespace {

Node* marked_as_field(Node* value, const JavaField* field) {
  if (field != nullptr && value->is_load_of(alias_of(field))) value->as<Access>().is_of_field = true;
  return value;
}

// The JDK reads it plainly, and counts on HotSpot to deoptimize all that has read it when an arena is closed.
bool is_arena_state(const JavaField& field) {
  return field.name == "state" && field.holder->name.starts_with("jdk/internal/foreign/");
}

}  // namespace

// Only the thread that is initializing a class may use it meanwhile.
bool Parser::is_usable(Klass& klass) {
  if (klass.state != Klass::State::initializing) return try_initialize_trivially(klass);
  if (build_.request.method.initializes(klass)) return true;
  if (build_.request.threads.is_parallel()) return false;
  auto& assumed = graph_.assumed_initialized;
  if (std::find(assumed.begin(), assumed.end(), &klass) == assumed.end()) assumed.push_back(&klass);
  return true;
}

// An instruction that is not linked has never run, so recompiled code stops short of it.
bool Parser::leaves_unlinked() {
  if (allows(Guess::unlinked)) leave(TrapKind::deoptimize, Guess::unlinked);
  return !out_.reachable();
}

Node* Parser::link(Type type) {
  return may_throw(out_.append(Op::link, type, {}, LinkSlot{graph_.data.make<uint64_t>()}), TrapKind::link);
}

void Parser::parse_field(const Instruction& instruction) {
  const auto how = static_cast<FieldAccess>(instruction.opcode);
  const bool is_static = how <= FieldAccess::put_static;
  const bool is_store = how == FieldAccess::put_static || how == FieldAccess::put_field;
  JavaField* field = peek_field(holder_, instruction.u2(), how);
  const ValueKind kind = field != nullptr ? field->kind : kind_of(holder_.pool().field(instruction.u2()).descriptor);
  Node* value = is_store ? pop(type_of(kind)) : nullptr;
  Node* base = is_static ? nullptr : pop(Type::ref);

  Alias alias = Alias::any;
  Node* index = nullptr;
  size_t offset = 0;
  if (field != nullptr && (!is_static || is_usable(*field->holder))) {
    if (Node* known = is_store ? nullptr : constant_field(*field, base)) return push(known);
    if (field->per_thread) return out_.store_own(width_of(kind), Alias::any, value, &field->in<char>(nullptr));
    alias = !is_store && is_arena_state(*field) ? Alias::fresh : alias_of(field);
    if (is_static)
      base = out_.long_constant(field->offset);
    else
      offset = field->offset;
  } else {
    if (leaves_unlinked()) return;
    (is_static ? base : index) = link(Type::i64);
  }
  if (!is_static) base = check_null(base);
  // One that is not linked yet may turn out to be volatile.
  const bool is_ordered = alias == Alias::any || (field->is_volatile() && !checks_for_one_thread());
  if (is_store)
    out_.store(width_of(kind), is_ordered ? Alias::any : alias,
               kind == ValueKind::boolean ? narrow_to(kind, value) : value, base, offset, index);
  else
    push(marked_as_field(out_.load(width_of(kind), is_ordered ? Alias::any : alias, base, offset, index), field));
  if (is_ordered && (is_store || kind_ != CodeKind::first))
    out_.fence(is_store ? Fence::for_processor : Fence::for_compiler);
}

Node* Parser::check_index(Node* array, Node* index) {
  array = check_null(array);
  return out_.checked(
      array, check({{Relation::below}, index, out_.length_of(array)}, TrapKind::out_of_bounds, Guess::in_bounds));
}

void Parser::parse_array_load(Width width) {
  Node* index = pop(Type::i32);
  Node* array = pop(Type::ref);
  if (Node* known = constant_element(width, array, index)) return push(known);
  array = check_index(array, index);
  push(out_.load(width, element_alias(width), array, array_data_offset, index));
}

void Parser::parse_array_store(Width width) {
  Node* value = pop(type_of(width));
  Node* index = pop(Type::i32);
  Node* array = check_null(pop(Type::ref));
  check_index(array, index);
  if (width == Width::ref) {
    if (!value->is_constant(0)) guess_array_class(array);
    parse_type_check(Opcode::aastore, value, array);
    // A later load may be given this value, and take it for one of the array's class.
    value = out_.checked(value, out_.reached());
  }
  // bastore keeps one bit for a boolean[]. The JDK's own code never gives it more.
  if (width == Width::i8 && holder_.origin == Klass::Origin::user &&
      (range_of(value).min < 0 || range_of(value).max > 1)) {
    const Test of_booleans{{}, out_.class_of(array), out_.class_constant(classes_.primitive_array(ValueKind::boolean))};
    value = out_.compute(Op::bit_and, value, out_.select(of_booleans, out_.int_constant(1), out_.int_constant(-1)));
  }
  out_.store(width, element_alias(width), value, array, array_data_offset, index);
}

Node* Parser::allocate(Op op, Klass* klass, std::initializer_list<Node*> inputs) {
  Node* node = may_throw(out_.append(op, Type::ref, inputs, klass), TrapKind::allocate);
  node->exact = klass;
  node->non_null = true;
  if (klass != nullptr && klass->has_finalizer) out_.append(Op::keep, Type::none, {node});
  count_allocation(node);
  return node;
}

void Parser::parse_allocation(const Instruction& instruction) {
  if (instruction.opcode == Opcode::newarray) {
    const auto kind = static_cast<ValueKind>(instruction.u1());
    if (kind < ValueKind::boolean || kind > ValueKind::long_) reject("unknown array type");
    return push(allocate(Op::new_array, &classes_.primitive_array(kind), {pop(Type::i32)}));
  }
  const std::string_view name = holder_.pool().class_name(instruction.u2());
  if (instruction.opcode == Opcode::new_) {
    if (name.starts_with('[')) reject("new of an array class");
    Klass* klass = peek_new(holder_, instruction.u2());
    if (klass != nullptr && is_usable(*klass))
      push(allocate(Op::new_object, klass, {}));
    else if (!leaves_unlinked())
      push(allocate(Op::new_object, nullptr, {link(Type::i64)}));
    return;
  }
  Klass* named = peek_class(holder_, instruction.u2());
  if (named == nullptr && leaves_unlinked()) return;
  if (instruction.opcode == Opcode::anewarray) {
    Node* length = pop(Type::i32);
    return push(named != nullptr ? allocate(Op::new_array, &classes_.array_of(*named), {length})
                                 : allocate(Op::new_array, nullptr, {length, link(Type::i64)}));
  }
  const size_t dimensions = instruction.u1(3);
  if (dimensions == 0 || dimensions > name.find_first_not_of('[')) reject("wrong number of dimensions");
  if (dimensions == 2 && named != nullptr) {
    Node *columns = pop(Type::i32), *rows = pop(Type::i32);
    if (is_small_matrix(build_.request, rows))
      return push(allocate_matrix(out_, *named, rows, columns, std::bind_front(&Parser::allocate, this)));
    push(rows), push(columns);
  }
  Node* klass = named != nullptr ? out_.address(named) : link(Type::i64);
  const uint64_t* spilled = build_.request.threads.original_state.spilled;
  for (size_t i = dimensions; i-- > 0;) out_.store_own(Width::i32, Alias::any, pop(Type::i32), spilled + i);
  Node* lengths = out_.long_constant(static_cast<int64_t>(dimensions));
  push(allocate(Op::new_array, nullptr, {lengths, klass}));
}

}  // namespace mda::jit::ir
