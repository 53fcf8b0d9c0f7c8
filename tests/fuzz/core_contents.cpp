// Fuzzes the walk through a JVM's memory. A real core is far too large to mutate, so the input is a list of changes to
// the parts of one that the reader visits. seeds/core_contents.sh makes the core.
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/vm_reader.h>

#include <map>

namespace {

using namespace mda;
using hotspot::Address;

constexpr size_t change_size = 8;  // which read, where in it, and the new 32 bits

class ChangedCore final : public hotspot::Memory {
 public:
  ChangedCore() {
    hotspot::read_vm(*this, core_.libjvm());
    learning_ = false;
  }

  Snapshot read_with(std::span<const uint8_t> input) {
    changes_.clear();
    for (; input.size() >= change_size; input = input.subspan(change_size)) {
      const Address start = visited_[load_ordered<uint16_t>(&input[0], std::endian::little) % visited_.size()];
      const size_t offset = load_ordered<uint16_t>(&input[2], std::endian::little) % 4096 * size_t{4};
      for (size_t i = 0; i < 4; ++i) changes_[start + offset + i] = input[4 + i];
    }
    return hotspot::read_vm(*this, core_.libjvm());
  }

  bool read(Address address, std::span<uint8_t> out) const override {
    if (learning_) visited_.push_back(address);
    if (!core_.read(address, out)) return false;
    for (auto at = changes_.lower_bound(address); at != changes_.end() && at->first - address < out.size(); ++at)
      out[static_cast<size_t>(at->first - address)] = at->second;
    return true;
  }

 private:
  hotspot::CoreMemory core_{"build-fuzz/corpus/core_contents.core", {}};
  bool learning_ = true;
  mutable std::vector<Address> visited_;
  std::map<Address, uint8_t> changes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static ChangedCore core;
  Snapshot snapshot;
  try {
    snapshot = core.read_with({data, size});
  } catch (const Error&) {
    return 0;
  }
  snapshot.check();
  return 0;
}
