// The Parser's tests of an object's class: for a virtual call, a cast, an instanceof or a store into an array.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/linker.h>

namespace mda::jit::ir {
namespace {

constexpr double null_share = 0.2;  // a profile says only that there were some

}  // namespace

// Runs `arm` once for each class that is worth a test, and with null for all others, and counts the rows. The arm also
// gets the object, checked for that class.
Node* Parser::dispatch_on_class(Node* object, const Speculation::Classes& classes, const ClassArm& arm) {
  const Record record = profile_->record(bci_);
  Klass* known = out_.exact_class(object);
  if (known != nullptr) object = out_.recall(object);
  if (known != nullptr && !counts()) return arm(object, known);

  Join join{graph_.arena};
  Node* klass = classes.tested != 0 ? out_.class_of(object) : nullptr;
  uint64_t remaining = classes.types.total();
  for (uint32_t i = 0; i < classes.tested && out_.reachable(); ++i) {
    const Receiver row = classes.types.rows[i];
    Klass& expected = *from_address<Klass>(row.klass);
    if (expected.is_unloaded()) continue;
    const Test test{{}, klass, out_.class_constant(expected)};
    Path others;
    Node* proof = nullptr;
    if (i + 1 == classes.tested && classes.on_miss != Guess::none) {
      proof = guard(test, TrapKind::deoptimize, classes.on_miss);
    } else {
      others = out_.split(test, (static_cast<double>(row.count) + 0.1) / (static_cast<double>(remaining) + 0.2));
      proof = out_.known(test);
    }
    remaining -= row.count;
    if (out_.reachable()) {
      probe(profile_->receiver_cell(record, expected));
      out_.arrive(join, arm(out_.learn(object, proof, &expected), &expected));
    }
    out_.path = others;
  }
  if (classes.on_miss != Guess::none) leave(TrapKind::deoptimize, classes.on_miss);
  if (out_.reachable()) {
    probe(profile_->overflow_cell(record));
    out_.arrive(join, arm(object, known));
  }
  return out_.finish(join);
}

Test Parser::subtype_test(Node* klass, Klass& wanted) {
  if (wanted.is_final() && !wanted.is_array()) return {{}, klass, out_.class_constant(wanted)};
  if (wanted.check_offset != 0)
    return {{}, out_.load(Width::i32, Alias::immutable, klass, wanted.check_offset), out_.class_constant(wanted)};
  Node* answer = out_.may_trap(graph_.new_node(Op::type_answer, Type::i32, {klass}, &wanted), TrapKind::type_answer);
  return {{}, out_.compute(answer), out_.int_constant(Klass::yes)};
}

void Parser::guess_array_class(Node* array) {
  Klass* seen = kind_ != CodeKind::first && out_.exact_class(array) == nullptr ? profile_->array_at(bci_) : nullptr;
  if (seen == nullptr || seen->is_unloaded() || !allows(Guess::one_array_class)) return;
  Node* proof =
      guard({{}, out_.class_of(array), out_.class_constant(*seen)}, TrapKind::deoptimize, Guess::one_array_class);
  if (out_.reachable()) out_.learn(array, proof, seen);
}

// A class that the value is known to extend, or null. No one checks that a value has an interface that is declared for
// it.
Klass* Parser::declared_class(const Node* value) const {
  std::string_view type;
  const Klass* user = build_.request.method.holder;
  if (value->op == Op::load && value->as<Access>().is_of_field) {
    const auto* field = from_address<JavaField>(static_cast<uintptr_t>(value->as<Access>().alias));
    std::tie(type, user) = std::pair{field->descriptor, field->holder};
  } else if (const JavaMethod& root = build_.request.method; value->op == Op::parameter) {
    const uint32_t index = value->as<Parameter>().index, receivers = root.is_static() ? 0 : 1;
    if (index >= receivers) type = parameter_types(root.descriptor)[index - receivers];
  }
  Klass* klass = type.starts_with('L') ? classes_.peek(class_name_of(type), user->loader) : nullptr;
  return klass != nullptr && !klass->is_interface() ? klass : nullptr;
}

void Parser::check_store(Node* array, Node* object) {
  Klass& of_objects = classes_.array_of(*classes_.peek("java/lang/Object"));
  const Klass* array_class = out_.exact_class(array);
  const Node* stored = unchecked(object);
  const Node* source = stored->is_load_of(element_alias(Width::ref)) ? unchecked(stored->in[0]) : nullptr;
  const auto fits = [&] {
    Klass* known = out_.exact_class(object);
    if (known == nullptr) known = declared_class(stored);
    return array_class == &of_objects || (known != nullptr && is_subtype(*known, *array_class->element)) ||
           (source != nullptr && out_.exact_class(source) == array_class);
  };
  const bool certain = source == unchecked(array) || (array_class != nullptr && array_class->is_array() && fits());
  if (!certain && !object->is_constant(0))
    may_throw(out_.append(Op::store_check, Type::none, {out_.class_of(array), unchecked(object)}, &of_objects),
              TrapKind::store_check);
}

// The object is not null. The VM counts the failures that throw.
Node* Parser::check_class(Opcode opcode, Node* object, Klass* exact, Klass* wanted, Node* array) {
  count_classes(std::array{object, array});
  if (opcode == Opcode::aastore) return check_store(array, object), nullptr;
  Node* klass = exact != nullptr ? out_.class_constant(*exact) : out_.class_of(object);
  const Test test = subtype_test(klass, *wanted);
  if (opcode == Opcode::checkcast) return out_.checked(object, check_cast(test, klass, *wanted));
  if (!counts()) return out_.select(test, out_.int_constant(1), out_.int_constant(0));
  Join join{graph_.arena};
  const Path fails = out_.split(test, 0.5);
  out_.arrive(join, out_.int_constant(1));
  out_.path = fails;
  probe(profile_->cell(profile_->record(bci_), cell::count), -1);
  out_.arrive(join, out_.int_constant(0));
  return out_.finish(join);
}

// Returns the answer of an instanceof, or the object of a checkcast, checked.
Node* Parser::parse_type_check(Opcode opcode, Node* object, Node* array) {
  const bool is_cast = opcode == Opcode::checkcast, is_store = opcode == Opcode::aastore;
  Klass* wanted = nullptr;
  if (!is_store) {
    holder_.pool().class_name(map_->at(bci_).u2());  // checks the entry's kind
    if (kind_ != CodeKind::first) wanted = peek_class(holder_, map_->at(bci_).u2());
  }
  const bool linked = wanted != nullptr || is_store;
  if (kind_ == CodeKind::first || (!linked && !allows(Guess::unlinked))) {
    Node* arguments[] = {object, array};
    Node* answer = call_through_cache(is_cast || is_store ? Type::none : Type::i32, {arguments, is_store ? 2U : 1U});
    return is_cast ? out_.checked(object, out_.reached()) : answer;
  }
  if (is_store && !counts()) return check_class(opcode, object, nullptr, nullptr, array);

  const Record record = speculation_.types_at(*profile_, bci_);
  Join join{graph_.arena};
  Node* non_null = object;
  if (out_.is_non_null(object)) {
    non_null = check_null(object);
  } else if (const Test is_null{{}, object, out_.null()};
             record.null_seen() != TriState::yes && (counts() || allows(Guess::never_null))) {
    non_null = out_.learn(object, guard(is_null.negated(), TrapKind::deoptimize, Guess::never_null));
  } else {
    const Path others = out_.split(is_null, null_share);
    count_classes(std::array{out_.null(), array});
    out_.arrive(join, is_cast ? object : is_store ? nullptr : out_.int_constant(0));
    out_.path = others;
    non_null = out_.learn(object, out_.known(is_null.negated()));
  }
  if (out_.reachable() && (linked || !leaves_unlinked())) {
    Speculation::Classes classes = speculation_.classes(*profile_, record);
    // The general test costs hardly more than one guard, so only a sure class is worth the guess.
    if (!counts() && (classes.tested != 1 || classes.on_miss == Guess::none)) classes = {};
    out_.arrive(join, dispatch_on_class(non_null, classes, [&](Node* tested, Klass* exact) {
                  return check_class(opcode, tested, exact, wanted, array);
                }));
  }
  return out_.finish(join);
}

}  // namespace mda::jit::ir
