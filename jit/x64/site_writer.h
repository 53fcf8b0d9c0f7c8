// Records, for each place where code can stop, where the values that the VM needs there are.
#pragma once

#include <mda/jit/ir/virtual_shape.h>
#include <mda/jit/x64/register_allocator.h>

namespace mda::jit::x64 {

class SiteWriter {
 public:
  SiteWriter(const ir::Graph& graph, RegisterAllocator& registers, MachineCode& code);

  // With the values where they are now. The caller fills in the offset.
  Site describe(const Node& node, std::span<Node* const> operands = {});
  // The code from `offset` on belongs to this bytecode.
  void mark(uint32_t offset, ir::Position at);

 private:
  Location locate(const Node* value, uint32_t slot);
  uint32_t describe_virtual_object(const Node* object);
  Run reserve(size_t count);
  Run list_references(const Node& node, std::span<Node* const> operands);

  RegisterAllocator& registers_;
  MachineCode& code_;
  std::vector<std::pair<const ir::VirtualShape*, uint32_t>> objects_at_site_;
};

}  // namespace mda::jit::x64
