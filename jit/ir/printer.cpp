// The IR as text.
#include <mda/jit/ir/printer.h>
#include <mda/jit/ir/vector_loop.h>
#include <mda/jit/profiling/method_profile.h>

#include <fmt/core.h>

#include <bit>

namespace mda::jit::ir {
namespace {

constexpr std::string_view type_names[] = {"", "i32", "i64", "f32", "f64", "ref", "proof"};
constexpr std::string_view width_names[] = {"i8", "i16", "u16", "i32", "i64", "f32", "f64", "ref"};
constexpr std::string_view relation_names[] = {"==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<="};
constexpr std::string_view call_names[] = {"direct",       "vtable", "interface", "computed",
                                           "continuation", "native", "leaf",      "pure"};

template <class Enum, size_t size>
std::string_view name_in(const std::string_view (&names)[size], Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string operand(const Node& value) {
  if (!value.is_constant()) return fmt::format("v{}", value.id);
  const int64_t bits = value.bits();
  if (value.type == Type::f32) return fmt::format("{}f", std::bit_cast<float>(static_cast<int32_t>(bits)));
  if (value.type == Type::f64) return fmt::format("{}d", std::bit_cast<double>(bits));
  if (value.type == Type::ref && value.exact != nullptr) return fmt::format("<a {}>", value.exact->java_name());
  if (value.as<Constant>().is_class) return reinterpret_cast<const Klass*>(bits)->java_name() + ".class";
  return value.type == Type::ref && bits == 0 ? "null" : fmt::format("{}", bits);
}

std::string cell_name(const uint64_t* cell, Position at) {
  const MethodProfile& profile = *MethodProfile::of(*at.scope->method);
  if (cell == profile.invocations()) return "invocations";
  if (cell == profile.backedges()) return "backedges";
  const Record record = profile.record(at.bci);
  const auto index = static_cast<uint32_t>(cell - profile.cell(record, 0));
  return fmt::format("{}.{} (cell {})", name(record.kind()),
                     native_layout().field(record.kind(), index, record.cell_count()).name, index);
}

std::string counter_name(const Probe& probe, Position at) {
  if (probe.of == Probe::Of::cell) return cell_name(probe.counter, at);
  return probe.of == Probe::Of::edge ? "edge counter" : "site counter";
}

std::string detail(const Node& node) {
  switch (node.op) {
    case Op::parameter: return fmt::format(" {}", node.as<Parameter>().index);
    case Op::fence: return node.as<Fence>() == Fence::for_processor ? " (full)" : "";
    case Op::narrow: return fmt::format(" to {}", name_in(width_names, node.as<Width>()));
    case Op::load:
    case Op::store:
      return fmt::format(" + {}, {}", node.as<Access>().offset, name_in(width_names, node.as<Access>().width));
    case Op::new_object:
    case Op::new_array:
    case Op::type_answer: return node.as<Klass*>() != nullptr ? " " + node.as<Klass*>()->java_name() : "";
    case Op::vector_loop: {
      const VectorLoop& loop = *node.as<const VectorLoop*>();
      return fmt::format(" ({} lanes{})", loop.lanes, loop.aligned != nullptr ? ", aligned" : "");
    }
    case Op::probe: return " " + counter_name(node.as<Probe>(), node.at);
    case Op::notify: return node.in.empty() ? " " + cell_name(node.as<Notification>().counter, node.at) : " (a sample)";
    case Op::call: return fmt::format(" ({})", name_in(call_names, node.as<Call>().kind));
    default: return "";
  }
}

}  // namespace

std::string to_text(Position at) {
  return fmt::format("{}::{}@{}", at.scope->method->holder->java_name(), at.scope->method->name, at.bci);
}

std::string to_text(const Node& node) {
  std::string text = node.type == Type::none ? "" : fmt::format("v{}:{} = ", node.id, name_in(type_names, node.type));
  text += info(node.op).name;
  const bool tests = has_trait(node.op, trait_tests);
  for (size_t i = 0; i < node.in.size(); ++i) {
    text += i == 0            ? " "
            : i == 1 && tests ? fmt::format(" {} ", name_in(relation_names, node.as<Cond>().relation))
                              : ", ";
    text += operand(*node.in[i]);
  }
  text += detail(node);
  if (node.traps_for(TrapKind::deoptimize))
    text += fmt::format(", else resume ({})", name(reason_for(node.site->guess)));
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
