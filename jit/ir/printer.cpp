// The IR as text.
#include <mda/jit/ir/printer.h>
#include <mda/jit/profiling/speculation.h>
#include <mda/jit/runtime/runtime.h>

#include <fmt/core.h>

#include <bit>

namespace mda::jit::ir {
namespace {

constexpr std::string_view type_names[] = {"", "i32", "i64", "f32", "f64", "ref"};
constexpr std::string_view width_names[] = {"i8", "i16", "u16", "i32", "i64", "f32", "f64", "ref"};
constexpr std::string_view relation_names[] = {"==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<="};
constexpr std::string_view call_names[] = {"direct", "vtable", "interface", "continuation", "native", "leaf", "pure"};

template <class Enum, size_t size>
std::string_view name_in(const std::string_view (&names)[size], Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string operand(const Node& value) {
  if (!value.is_constant()) return fmt::format("v{}", value.id);
  if (value.type == Type::f32) return fmt::format("{}f", std::bit_cast<float>(static_cast<int32_t>(value.imm)));
  if (value.type == Type::f64) return fmt::format("{}d", std::bit_cast<double>(value.imm));
  if (value.type == Type::ref && value.exact != nullptr) return fmt::format("<a {}>", value.exact->java_name());
  for (const Klass* klass : runtime().classes().all())
    if (value.pointer<Klass>() == klass) return klass->java_name() + ".class";
  return value.type == Type::ref && value.imm == 0 ? "null" : fmt::format("{}", value.imm);
}

// Names the cell that a probe counts.
std::string cell_name(const Node& probe) {
  if (probe.of_site) return "site counter";
  const MethodProfile* profile = probe.at.scope != nullptr ? MethodProfile::of(*probe.at.scope->method) : nullptr;
  if (profile == nullptr || (probe.op == Op::probe && !probe.in.empty())) return "edge counter";
  const auto* cell = probe.pointer<uint64_t>();
  if (cell == profile->invocations()) return "invocations";
  if (cell == profile->backedges()) return "backedges";
  const Record record = profile->record(probe.at.bci);
  const auto index = static_cast<uint32_t>(cell - profile->cell(record, 0));
  return fmt::format("{}.{} (cell {})", name(record.kind()),
                     native_layout().field(record.kind(), index, record.cell_count()).name, index);
}

std::string detail(const Node& node) {
  switch (node.op) {
    case Op::parameter: return fmt::format(" {}", node.imm);
    case Op::narrow: return fmt::format(" to {}", name_in(width_names, node.width));
    case Op::load:
    case Op::store: return fmt::format(" + {}, {}", node.imm, name_in(width_names, node.width));
    case Op::new_object:
    case Op::new_array:
    case Op::type_answer: return node.imm != 0 ? " " + node.pointer<Klass>()->java_name() : "";
    case Op::probe:
    case Op::notify: return " " + cell_name(node);
    case Op::call: return fmt::format(" ({})", name_in(call_names, node.call_kind));
    default: return "";
  }
}

}  // namespace

std::string to_text(Position at) {
  return fmt::format("{}::{}@{}", at.scope->method->holder->java_name(), at.scope->method->name, at.bci);
}

std::string to_text(const Node& node) {
  std::string text = node.type == Type::none ? "" : fmt::format("v{}:{} = ", node.id, name_in(type_names, node.type));
  text += op_table[static_cast<size_t>(node.op)].name;
  const bool tests = node.op == Op::guard || node.op == Op::branch || node.op == Op::select;
  for (size_t i = 0; i < node.in.size() && node.op != Op::notify; ++i) {
    text += i == 0 ? " " : i == 1 && tests ? fmt::format(" {} ", name_in(relation_names, node.cond.relation)) : ", ";
    text += operand(*node.in[i]);
  }
  text += detail(node);
  if (node.trap == TrapKind::deoptimize) text += fmt::format(", else resume ({})", name(reason_for(node.guess)));
  if (has_trait(node.op, trait_ends_block))
    for (const Block* succ : node.block->succs) text += fmt::format(" -> B{}", succ->id);
  return text;
}

std::string to_text(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text +=
        fmt::format("B{}: frequency {:.3g}{}\n", block->id, block->frequency, block->is_loop_header() ? ", loop" : "");
    for (const List<Node*>* nodes : {&block->phis, &block->nodes})
      for (const Node* node : *nodes)
        text += node->at.scope != nullptr ? fmt::format("  {:<60} ; {}\n", to_text(*node), to_text(node->at))
                                          : fmt::format("  {}\n", to_text(*node));
  }
  return text;
}

}  // namespace mda::jit::ir
