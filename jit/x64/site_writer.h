// Records, for each place where code can stop, where the values that the VM needs there are.
#pragma once

#include <mda/jit/ir/scalar_replacement.h>
#include <mda/jit/x64/register_allocator.h>

namespace mda::jit::x64 {

class SiteWriter {
 public:
  SiteWriter(const ir::Graph& graph, const RegisterAllocator& registers, MachineCode& code);

  // With the values where they are now. The caller fills in the offset.
  Site describe(const Node& node, ir::TrapKind trap, std::span<Node* const> operands);

 private:
  Location locate(const Node* value, uint32_t slot);
  uint32_t describe_virtual_object(const Node* object);
  Run reserve(size_t count);

  const RegisterAllocator& registers_;
  MachineCode& code_;
  std::vector<std::pair<const ir::VirtualShape*, uint32_t>> objects_at_site_;
};

}  // namespace mda::jit::x64
