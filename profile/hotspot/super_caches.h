// Watches each class's secondary super cache: one word that holds the last interface which the class was found to
// have. A class that is tested for two in turn misses every time, and each miss is a write that all cores must fetch.
#pragma once

#include <mda/profile/hotspot/attached_vm.h>

#include <map>
#include <vector>

namespace mda::hotspot {

class SuperCacheWatch {
 public:
  SuperCacheWatch(AttachedVm& vm, std::span<const Address> classes);

  void poll();
  std::vector<SuperCacheFlips> report() const;  // fastest first

 private:
  struct Watched {
    Address last = 0;
    uint32_t changes = 0;  // from one poll to the next
    uint64_t flips = 0;    // within bursts of reads
    uint32_t bursts = 0;   // that saw one
    double burst_seconds = 0;
    std::map<Address, uint64_t> values = {};
  };
  void read_burst(Address field, Watched& watched);

  AttachedVm& vm_;
  uint32_t offset_ = 0;
  std::vector<Address> fields_;
  std::vector<Watched> watched_;  // for each field
  uint32_t polls_ = 0;
};

}  // namespace mda::hotspot
