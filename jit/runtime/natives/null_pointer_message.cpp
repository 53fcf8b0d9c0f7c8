// Helpful NullPointerException messages (JEP 358): what failed, and which expression was null.
#include <fmt/core.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/layout/bytecode.h>

#include <map>

namespace mda::jit {
namespace {

constexpr uint32_t unknown_source = UINT32_MAX;
constexpr int max_expression_depth = 5;

std::string short_class_name(std::string_view name) {
  return name == "java/lang/Object" || name == "java/lang/String" ? std::string{name.substr(10)} : dotted(name);
}

std::string short_method_name(const MemberRef& method) {
  std::string parameters;
  for (const std::string_view type : parameter_types(method.descriptor)) {
    const std::string name = source_name(type);
    const bool shorten = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
    parameters += (parameters.empty() ? "" : ", ") + name.substr(shorten ? 10 : 0);
  }
  return fmt::format("{}.{}({})", short_class_name(method.class_name), method.name, parameters);
}

// Finds, for each stack slot before each instruction, the instruction that pushed it. The code has been verified.
class NullSources {
 public:
  explicit NullSources(const JavaMethod& method) : method_(method), pool_(method.holder->pool()) {
    reach(0, {});
    for (size_t i = 0; i < method.code.handler_count(); ++i)
      reach(method.code.handler(i).handler, {{unknown_source}, 0});
    while (!work_.empty()) {
      const uint32_t bci = work_.back();
      work_.pop_back();
      step(decode(method.code.bytes, bci), states_[bci]);
    }
  }

  std::string message(uint32_t bci) const {
    const auto [action, slot] = failed_action(decode(method_.code.bytes, bci));
    if (action.empty()) return {};
    const std::string cause = describe(bci, slot, max_expression_depth);
    if (cause.empty()) return action;
    return fmt::format("{} because {}\"{}\" is null", action, cause.ends_with(')') ? "the return value of " : "",
                       cause);
  }

 private:
  struct State {
    std::vector<uint32_t> stack;
    uint64_t written = 0;  // which of the first 64 locals may have been stored to
    bool operator==(const State&) const = default;
  };

  void reach(uint32_t bci, const State& incoming) {
    const auto [entry, added] = states_.try_emplace(bci, incoming);
    State merged = entry->second;
    merged.written |= incoming.written;
    for (size_t i = 0; i < std::min(merged.stack.size(), incoming.stack.size()); ++i)
      if (merged.stack[i] != incoming.stack[i]) merged.stack[i] = unknown_source;
    if (added || merged != entry->second) work_.push_back(bci);
    entry->second = merged;
  }

  std::pair<size_t, size_t> slot_effect(const Instruction& at) const {
    const Opcode opcode = at.opcode;
    if (is_between(opcode, Opcode::getstatic, Opcode::putfield)) {
      const size_t value = info(kind_of(pool_.field(at.u2()).descriptor)).slots, object = opcode >= Opcode::getfield;
      const bool reads = opcode == Opcode::getstatic || opcode == Opcode::getfield;
      return {object + (reads ? 0 : value), reads ? value : 0};
    }
    if (is_between(opcode, Opcode::invokevirtual, Opcode::invokedynamic)) {
      const bool dynamic = opcode == Opcode::invokedynamic;
      const Signature signature{pool_.call_descriptor(at.u2()), !dynamic && opcode != Opcode::invokestatic};
      return {signature.argument_slots(), info(signature.result()).slots};
    }
    if (opcode == Opcode::multianewarray) return {at.u1(3), 1};
    if (opcode == Opcode::checkcast) return {0, 0};  // it passes its operand on
    if (opcode_info(opcode).operand == Operand::constant) return {0, opcode == Opcode::ldc2_w ? 2 : 1};
    return {stack_effect(opcode).popped_slots(), stack_effect(opcode).pushed_slots()};
  }

  void step(const Instruction& at, State state) {
    std::vector<uint32_t>& stack = state.stack;
    const auto [popped, pushed] = slot_effect(at);
    if (popped > stack.size()) return;
    const std::vector<uint32_t> operands(stack.end() - static_cast<ptrdiff_t>(popped), stack.end());
    stack.resize(stack.size() - popped);
    if (const StackEffect& effect = stack_effect(at.opcode); effect.is_shuffle())
      for (const char which : effect.pushes) stack.push_back(operands[static_cast<size_t>(which - '0')]);
    else
      stack.resize(stack.size() + pushed, at.bci);
    if (const LocalUse local = local_use(at); local.writes && !local.reads && local.slot < 64)
      state.written |= uint64_t{1} << local.slot;

    for_each_target(at, [&](uint32_t target) { reach(target, state); });
    if (falls_through(at.opcode) && at.next() < method_.code.bytes.size()) reach(at.next(), state);
  }

  // The words for what failed, and how far below the top of the stack the null lay.
  std::pair<std::string, size_t> failed_action(const Instruction& at) const {
    constexpr std::string_view arrays[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    const Opcode opcode = at.opcode;
    const auto action = [&](std::string text) { return std::pair{std::move(text), slot_effect(at).first - 1}; };
    if (is_between(opcode, Opcode::iaload, Opcode::saload))
      return action(fmt::format("Cannot load from {} array", arrays[steps_from(Opcode::iaload, opcode)]));
    if (is_between(opcode, Opcode::iastore, Opcode::sastore))
      return action(fmt::format("Cannot store to {} array", arrays[steps_from(Opcode::iastore, opcode)]));
    switch (opcode) {
      case Opcode::arraylength: return action("Cannot read the array length");
      case Opcode::athrow: return action("Cannot throw exception");
      case Opcode::monitorenter: return action("Cannot enter synchronized block");
      case Opcode::monitorexit: return action("Cannot exit synchronized block");
      case Opcode::getfield: return action(fmt::format("Cannot read field \"{}\"", pool_.field(at.u2()).name));
      case Opcode::putfield: return action(fmt::format("Cannot assign field \"{}\"", pool_.field(at.u2()).name));
      case Opcode::invokevirtual:
      case Opcode::invokespecial:
      case Opcode::invokeinterface:
        if (pool_.method(at.u2()).name == "<init>") return {};  // the program made the exception itself
        return action(fmt::format("Cannot invoke \"{}\"", short_method_name(pool_.method(at.u2()))));
      default: return {};
    }
  }

  std::string local_name(size_t local, uint32_t load_bci, uint64_t written) const {
    for (const Bytes table : method_.code.attributes.find_all(pool_, "LocalVariableTable")) {
      ByteReader reader{table};
      for (size_t left = reader.u2(); left > 0; --left) {
        const uint32_t start = reader.u2(), length = reader.u2(), name = reader.u2();
        reader.u2();
        if (reader.u2() == local && load_bci >= start && load_bci <= start + length)
          return std::string{pool_.utf8(name)};
      }
    }
    const bool holds_argument = local < 64 && !(written >> local & 1);
    const Signature signature = method_.signature();
    size_t slot = 0, number = method_.is_static();
    for (const ValueKind kind : signature.arguments()) {
      if (holds_argument && slot == local) return number == 0 ? "this" : fmt::format("<parameter{}>", number);
      slot += info(kind).slots;
      ++number;
    }
    return fmt::format("<local{}>", local);
  }

  // The expression in a slot, as source text; empty if it has none.
  std::string describe(uint32_t bci, size_t slot, int depth) const {
    const auto state = states_.find(bci);
    if (depth == 0 || state == states_.end() || slot >= state->second.stack.size()) return {};
    const uint32_t source = state->second.stack.rbegin()[static_cast<ptrdiff_t>(slot)];
    if (source == unknown_source) return {};
    const Instruction at = decode(method_.code.bytes, source);
    const Opcode opcode = at.opcode;
    if (is_between(opcode, Opcode::iconst_m1, Opcode::iconst_5))
      return std::to_string(static_cast<int>(steps_from(Opcode::iconst_m1, opcode)) - 1);
    if (const LocalUse local = local_use(at)) return local_name(local.slot, source, state->second.written);
    if (is_between(opcode, Opcode::invokevirtual, Opcode::invokeinterface))
      return short_method_name(pool_.method(at.u2()));
    const auto or_dots = [](const std::string& text) { return text.empty() ? "..." : text; };
    switch (opcode) {
      case Opcode::aconst_null: return "null";
      case Opcode::bipush: return std::to_string(at.s1());
      case Opcode::sipush: return std::to_string(at.s2());
      case Opcode::iaload:
      case Opcode::aaload:
        return fmt::format("{}[{}]", or_dots(describe(source, 1, depth - 1)), or_dots(describe(source, 0, depth)));
      case Opcode::getstatic:
        return fmt::format("{}.{}", short_class_name(pool_.field(at.u2()).class_name), pool_.field(at.u2()).name);
      case Opcode::getfield: {
        const std::string object = describe(source, 0, depth - 1);
        return fmt::format("{}{}{}", object, object.empty() ? "" : ".", pool_.field(at.u2()).name);
      }
      default: return {};
    }
  }

  const JavaMethod& method_;
  const ConstantPool& pool_;
  std::map<uint32_t, State> states_;
  std::vector<uint32_t> work_;
};

}  // namespace

std::string null_pointer_message(const JavaMethod& method, uint32_t bci) {
  return bci < method.code.bytes.size() ? NullSources{method}.message(bci) : std::string{};
}

}  // namespace mda::jit
