// Flattens frame states into the Code's tables.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/x64/site_writer.h>

namespace mda::jit::x64 {
namespace {

CodePosition compact(ir::Position at) {
  return {static_cast<uint16_t>(at.scope->index), static_cast<uint16_t>(at.bci)};
}

const void* subject_of(const Node& node) {
  switch (node.op) {
    case ir::Op::link: return node.as<ir::LinkSlot>().word;
    case ir::Op::call: return node.as<ir::Call>().target;
    case ir::Op::notify: return node.as<ir::Notification>().sampler;
    case ir::Op::tally: return node.as<ClassTally*>();
    default: return std::holds_alternative<Klass*>(node.detail) ? node.as<Klass*>() : nullptr;
  }
}

template <class T>
uint32_t count_of(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

}  // namespace

SiteWriter::SiteWriter(const ir::Graph& graph, RegisterAllocator& registers, MachineCode& code)
    : registers_(registers), code_(code) {
  ensure(graph.scopes.size() <= UINT16_MAX, "too many methods were inlined");
  for (const ir::Scope* scope : graph.scopes)
    code.scopes.push_back({scope->method,
                           scope->caller != nullptr ? compact({scope->caller, scope->caller_bci}) : CodePosition{},
                           scope->skips_monitor});
}

void SiteWriter::mark(uint32_t offset, ir::Position at) {
  if (at.scope == nullptr) return;
  auto& marks = code_.marks;
  if (!marks.empty() && marks.back().offset == offset) marks.pop_back();
  if (marks.empty() || marks.back().at != compact(at)) marks.push_back({offset, compact(at)});
}

Site SiteWriter::describe(const Node& node, std::span<Node* const> operands) {
  const ir::TrapSite& trap = *node.site;
  Site site{.trap = trap.kind,
            .guess = trap.guess,
            .at = compact(trap.at),
            .origin = compact(trap.origin()),
            .count_point = {node.block->order, trap.probes_before},
            .subject = low_address(subject_of(node))};
  site.operands = {count_of(code_.locations), static_cast<uint32_t>(operands.size())};
  for (const Node* operand : operands) code_.locations.push_back(locate(operand, 0));

  site.held_counts = {count_of(code_.locations), static_cast<uint32_t>(trap.held_counts.size())};
  for (const auto& [counter, value] : trap.held_counts) code_.locations.push_back(locate(value, low_address(counter)));

  site.references = list_references(node, operands);
  objects_at_site_.clear();
  site.frames.first = count_of(code_.frames);
  for (const ir::FrameState* state = trap.state; state != nullptr; state = state->caller, ++site.frames.count) {
    const Run run = reserve(state->values.size());
    uint32_t next = run.first;
    for (const auto& [slot, value] : state->values) {
      const Location location = locate(value, slot);
      code_.locations[next++] = location;
    }
    code_.frames.push_back({compact(state->at), state->stack_depth, run});
  }
  return site;
}

// The collector pins what they point at, so one place for each is enough.
Run SiteWriter::list_references(const Node& node, std::span<Node* const> operands) {
  const uint32_t first = count_of(code_.references);
  const auto add = [&](const Node* value) {
    const Location location = registers_.locate(value);
    code_.references.push_back(location.index + (location.in == Location::In::reg ? 0 : reg_count));
  };
  const auto add_if_last_use = [&](const Node* value) {
    if (!value->is_constant() && registers_.may_be_reference(value) && registers_.dies(value)) add(value);
  };
  std::ranges::for_each(registers_.live_references(), add);
  std::ranges::for_each(operands, add_if_last_use);
  ir::for_each_kept_value(node, add_if_last_use);
  return {first, count_of(code_.references) - first};
}

// The fields of a virtual object go after the run that names it, so that run needs its room first.
Run SiteWriter::reserve(size_t count) {
  const Run run{count_of(code_.locations), static_cast<uint32_t>(count)};
  code_.locations.resize(code_.locations.size() + count);
  return run;
}

Location SiteWriter::locate(const Node* value, uint32_t slot) {
  if (value->op == ir::Op::virtual_object)
    return {Location::In::virtual_object, value->type, slot, describe_virtual_object(value)};
  if (value->is_constant()) {
    code_.constants.push_back(ir::is_wide(value->type) ? static_cast<uint64_t>(value->bits())
                                                       : static_cast<uint32_t>(value->bits()));
    return {Location::In::constant, value->type, slot, count_of(code_.constants) - 1};
  }
  Location location = registers_.locate(value);
  location.slot = slot;
  return location;
}

uint32_t SiteWriter::describe_virtual_object(const Node* object) {
  const auto* shape = object->as<const ir::VirtualShape*>();
  for (const auto& [known, index] : objects_at_site_)
    if (known == shape) return index;
  const Run run = reserve(object->in.size());
  for (uint32_t i = 0; i < run.count; ++i) {
    Location location = locate(object->in[i], shape->fields[i].offset);
    location.width = shape->fields[i].width;
    code_.locations[run.first + i] = location;
  }
  code_.virtual_objects.push_back({shape->klass, shape->length, run, shape->stand_in});
  return objects_at_site_.emplace_back(shape, count_of(code_.virtual_objects) - 1).second;
}

}  // namespace mda::jit::x64
