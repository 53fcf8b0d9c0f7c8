// Helpful NullPointerException messages (JEP 358): what failed, and which expression was null.
#include <fmt/core.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/layout/bytecode.h>

#include <map>

namespace mda::jit {
namespace {

constexpr uint32_t unknown_source = UINT32_MAX;
constexpr int max_expression_depth = 5;

// Stack slots that each opcode pops and pushes, where its operands have no say; "--" where they have.
constexpr std::string_view slot_effects =
    "00010101010101010102020101010202"  // nop to dconst_1
    "01010101020102010201010101010202"  // bipush to lload_1
    "02020101010102020202010101012122"  // lload_2 to laload
    "21222121212110201020101010101020"  // faload to lstore_0
    "20202010101010202020201010101030"  // lstore_1 to iastore
    "403040303030301020--------------"  // lastore to swap
    "21422142214221422142214221422142"  // iadd to ddiv
    "21422142112211222132213221322142"  // irem to land
    "21422142001211122121221112122122"  // ior to d2l
    "21111111412121414110101010101020"  // d2f to if_icmpeq
    "20202020202020000100101010201020"  // if_icmpne to dreturn
    "1000------------------0111111110"  // areturn to athrow
    "0011101000--10100001";             // checkcast, which passes its operand on, to jsr_w
static_assert(slot_effects.size() == 2 * opcode_count);

// For dup to swap: how many slots are popped, and which of them (0 is the deepest) are pushed.
constexpr std::pair<size_t, std::string_view> shuffles[] = {{1, "00"},    {2, "101"},    {3, "2012"}, {2, "0101"},
                                                            {3, "12012"}, {4, "230123"}, {2, "10"}};

bool within(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
size_t distance(Opcode first, Opcode opcode) { return static_cast<size_t>(opcode) - static_cast<size_t>(first); }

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
    if (within(opcode, Opcode::getstatic, Opcode::putfield)) {
      const size_t value = info(kind_of(pool_.field(at.u2()).descriptor)).slots, object = opcode >= Opcode::getfield;
      const bool reads = opcode == Opcode::getstatic || opcode == Opcode::getfield;
      return {object + (reads ? 0 : value), reads ? value : 0};
    }
    if (within(opcode, Opcode::invokevirtual, Opcode::invokedynamic)) {
      const bool dynamic = opcode == Opcode::invokedynamic;
      const Signature signature{dynamic ? pool_.invoke_dynamic(at.u2()).descriptor : pool_.method(at.u2()).descriptor,
                                !dynamic && opcode != Opcode::invokestatic};
      return {signature.argument_slots(), info(signature.result()).slots};
    }
    if (opcode == Opcode::multianewarray) return {at.u1(3), 1};
    const std::string_view digits = slot_effects.substr(2 * static_cast<size_t>(opcode));
    return {digits[0] - '0', digits[1] - '0'};
  }

  void step(const Instruction& at, State state) {
    const Opcode opcode = at.opcode;
    std::vector<uint32_t>& stack = state.stack;
    const bool shuffle = within(opcode, Opcode::dup, Opcode::swap);
    const size_t popped = shuffle ? shuffles[distance(Opcode::dup, opcode)].first : slot_effect(at).first;
    if (popped > stack.size()) return;
    const std::vector<uint32_t> operands(stack.end() - static_cast<ptrdiff_t>(popped), stack.end());
    stack.resize(stack.size() - popped);
    if (shuffle)
      for (const char which : shuffles[distance(Opcode::dup, opcode)].second)
        stack.push_back(operands[static_cast<size_t>(which - '0')]);
    else
      stack.resize(stack.size() + slot_effect(at).second, at.bci);
    if (within(opcode, Opcode::istore, Opcode::astore_3)) {
      const size_t local = opcode <= Opcode::astore ? at.local() : distance(Opcode::istore_0, opcode) % 4;
      if (local < 64) state.written |= uint64_t{1} << local;
    }

    if (opcode == Opcode::tableswitch || opcode == Opcode::lookupswitch) {
      const Switch cases{at};
      for (uint32_t i = 0; i < cases.case_count(); ++i) reach(cases.target(i), state);
      return reach(cases.default_target(), state);
    }
    if (within(opcode, Opcode::ifeq, Opcode::jsr) || opcode >= Opcode::ifnull) reach(at.target(), state);
    const bool stops =
        within(opcode, Opcode::goto_, Opcode::return_) || opcode == Opcode::athrow || opcode >= Opcode::goto_w;
    if (!stops && at.next() < method_.code.bytes.size()) reach(at.next(), state);
  }

  // The words for what failed, and how far below the top of the stack the null lay.
  std::pair<std::string, size_t> failed_action(const Instruction& at) const {
    constexpr std::string_view arrays[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    const Opcode opcode = at.opcode;
    const auto action = [&](std::string text) { return std::pair{std::move(text), slot_effect(at).first - 1}; };
    if (within(opcode, Opcode::iaload, Opcode::saload))
      return action(fmt::format("Cannot load from {} array", arrays[distance(Opcode::iaload, opcode)]));
    if (within(opcode, Opcode::iastore, Opcode::sastore))
      return action(fmt::format("Cannot store to {} array", arrays[distance(Opcode::iastore, opcode)]));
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
    if (within(opcode, Opcode::iconst_m1, Opcode::iconst_5))
      return std::to_string(static_cast<int>(distance(Opcode::iconst_m1, opcode)) - 1);
    if (within(opcode, Opcode::iload, Opcode::aload_3))
      return local_name(opcode <= Opcode::aload ? at.local() : distance(Opcode::iload_0, opcode) % 4, source,
                        state->second.written);
    if (within(opcode, Opcode::invokevirtual, Opcode::invokeinterface)) return short_method_name(pool_.method(at.u2()));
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
