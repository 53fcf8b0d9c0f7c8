// Strips what differs between runs from names, and hashes code.
#include <mda/layout/bytecode.h>
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/support/files.h>

#include <algorithm>
#include <cctype>

namespace mda::analysis {
namespace {

constexpr std::string_view lambda_mark = "$$Lambda";

bool is_bare_lambda(std::string_view name) { return name.ends_with(lambda_mark); }

bool is_in_number(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F') || c == 'x';
}

// A lambda's class unboxes its arguments, makes the one call that it stands for, then boxes the result.
std::optional<CallTarget> lambda_target(const Method& method) {
  std::optional<CallTarget> first;
  for (const Reference& reference : method.references) {
    const CallTarget target = CallTarget::of(reference.text);
    if (target.name() == target.selector) continue;  // a field or a class
    if (!target.class_name.starts_with("java.lang.") ||
        (target.name() != "valueOf" && !target.name().ends_with("Value")))
      return target;
    if (!first) first = target;
  }
  return first;
}

struct ShapeHash {
  void add(uint64_t word) {
    value = (value ^ word) * 0x9e3779b97f4a7c15;
    value ^= value >> 32;
  }
  void add(std::string_view text) { add(std::hash<std::string_view>{}(text)); }

  uint64_t value = 1;
};

}  // namespace

std::string_view without_address(std::string_view name) {
  // What comes before a final run of digits and the one separator before it; the whole name if it does not end so.
  const auto before_number = [](std::string_view text, char separator) {
    size_t start = text.size();
    while (start > 0 && is_in_number(text[start - 1])) --start;
    const bool is_number = start > 0 && start < text.size() && std::isdigit(static_cast<unsigned char>(text[start]));
    return is_number && text[start - 1] == separator ? text.substr(0, start - 1) : text;
  };
  name = before_number(before_number(name, '/'), '+');
  const std::string_view unnumbered = before_number(name, '$');
  return is_bare_lambda(unnumbered) ? unnumbered : name;
}

StableNames::StableNames(const Snapshot& snapshot) {
  for (const Method& method : snapshot.methods) {
    const std::string_view bare = without_address(method.class_name);
    if (!is_bare_lambda(bare) || method.name.starts_with('<') || method.name == "get$Lambda") continue;
    const std::optional<CallTarget> target = lambda_target(method);
    if (!target) continue;
    std::string name = std::string{bare} + "/";
    if (target->class_name != bare.substr(0, bare.size() - lambda_mark.size()))
      name.append(target->class_name.substr(target->class_name.rfind('.') + 1)).append("#");
    lambdas_.emplace(method.class_name, name.append(target->name()));
  }
}

std::string_view StableNames::of(std::string_view class_name) const {
  const std::string_view bare = without_address(class_name);
  const auto found = is_bare_lambda(bare) ? lambdas_.find(class_name) : lambdas_.end();
  return found == lambdas_.end() ? bare : found->second;
}

bool may_be_same_class(std::string_view a, std::string_view b) {
  return a == b || (is_bare_lambda(a) && b.starts_with(a)) || (is_bare_lambda(b) && a.starts_with(b));
}

CodeShape CodeShape::of(const Snapshot& snapshot, const Method& method) {
  ShapeHash records, instructions, references;
  for (const Record& record : snapshot.data(method).records()) {
    if (record.stored_kind() == Kind::array_load) continue;  // it holds no count, and older JDKs lack it
    const uint64_t cases = record.kind() == Kind::multi_branch ? record.case_count() : 0;
    records.add(cases << 32 | record.bci() << 8 | static_cast<uint8_t>(plain_kind(record.kind())));
  }
  auto reference = method.references.begin();
  for (const Instruction& instruction : Instructions{method.bytecode}) {
    instructions.add(static_cast<uint8_t>(instruction.opcode));
    if (!has_pool_operand(instruction.opcode)) {
      if (instruction.length > 1) instructions.add(as_text({instruction.bytes, instruction.length}));
      continue;
    }
    while (reference != method.references.end() && reference->bci < instruction.bci) ++reference;
    // Each VM spells constants and dynamic calls in its own way, if at all.
    const Operand operand = opcode_info(instruction.opcode).operand;
    if (reference == method.references.end() || reference->bci != instruction.bci || operand == Operand::constant ||
        operand == Operand::call_site)
      continue;
    const CallTarget target = CallTarget::of(reference->text);
    references.add(without_address(target.class_name));
    references.add(target.selector);
  }
  CodeShape shape{records.value, {}, {}};
  if (!method.bytecode.empty()) shape.instructions = instructions.value;
  if (!method.references.empty()) shape.references = references.value;
  return shape;
}

bool CodeShape::fits(const CodeShape& other) const {
  const auto agree = [](std::optional<uint64_t> a, std::optional<uint64_t> b) { return !a || !b || a == b; };
  return records == other.records && agree(instructions, other.instructions) && agree(references, other.references);
}

uint64_t CodeShape::digest() const {
  ShapeHash hash;
  for (const uint64_t part : {records, instructions.value_or(0), references.value_or(0)}) hash.add(part);
  return hash.value;
}

bool constants_agree(const Method& a, const Method& b) {
  return std::all_of(a.constants.begin(), a.constants.end(), [&](const Constant& each) {
    return b.constant_at(each.bci).value_or(each.digest) == each.digest;
  });
}

}  // namespace mda::analysis
