// Which stores may change which loads.
#include <mda/jit/ir/simplify.h>
#include <mda/jit/passes/known_memory.h>

namespace mda::jit::ir {
namespace {

constexpr size_t most_known_cells = 48;

}  // namespace

MemoryPlace MemoryPlace::of(const Node& access) {
  const auto address = access.address();
  return {access.as<Access>().alias, unchecked(address[0]), address.size() > 1 ? address[1] : nullptr,
          access.as<Access>().offset};
}

bool MemoryPlace::may_overlap(const MemoryPlace& other) const {
  if (alias == Alias::buffer || other.alias == Alias::buffer) return is_in_buffers(std::max(alias, other.alias));
  if (alias != other.alias) return false;
  const auto older = [](const Node* node) {
    return node->is_allocation() || node->op == Op::parameter || node->is_constant();
  };
  const bool distinct = (base->is_constant() && other.base->is_constant()) ||
                        (base->is_allocation() && older(other.base)) || (other.base->is_allocation() && older(base));
  if (base != other.base && distinct) return false;
  if (index == nullptr || other.index == nullptr) return true;
  const auto [x, x_offset] = as_sum(index);
  const auto [y, y_offset] = as_sum(other.index);
  return x != y || x_offset == y_offset;
}

void KnownMemory::know(const Cell& cell) {
  if (cells_.size() == most_known_cells) cells_.erase(cells_.begin());
  cells_.push_back(cell);
}

Node* KnownMemory::load(Node& load) {
  const MemoryPlace place = MemoryPlace::of(load);
  const auto known = std::find_if(cells_.begin(), cells_.end(), [&](const Cell& cell) { return cell.place == place; });
  if (known != cells_.end()) return known->value;
  know({place, &load});
  return nullptr;
}

bool KnownMemory::store(const Node& store) {
  const Cell cell{MemoryPlace::of(store), store.in[0]};
  if (holds(cell)) return true;
  std::erase_if(cells_, [&](const Cell& other) { return cell.place.may_overlap(other.place); });
  if (cell.place.alias != Alias::buffer && fits(cell.value, store.as<Access>().width)) know(cell);
  return false;
}

void KnownMemory::forget(const MemoryEffects& effects) {
  std::erase_if(cells_, [&](const Cell& cell) { return effects.may_change(cell.place.alias); });
}

void KnownMemory::keep_shared_with(const KnownMemory& other) {
  std::erase_if(cells_, [&](const Cell& cell) { return !other.holds(cell); });
}

}  // namespace mda::jit::ir
