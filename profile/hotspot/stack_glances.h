// Tells which calls in compiled code are running, by copying the stacks of running threads now and then.
//
// A running thread's stack pointer is not known, and the memory beyond it is full of old frames. But a frame that
// changed between two copies was in use in between, and the return addresses in it lead from frame to frame.
#pragma once

#include <mda/profile/hotspot/code_reader.h>

#include <map>
#include <vector>

namespace mda::hotspot {

class StackGlances {
 public:
  StackGlances(AttachedVm& vm, AddressRange code) : vm_(vm), code_(code) {}

  void glance();
  // Sets the glances and stacks. The snapshot and its sites should be of a read that came after the last glance.
  void report(const Snapshot& snapshot, std::span<const ReturnSite> sites, Activity& activity) const;

 private:
  struct CodeWord {
    uint32_t slot;
    Address value;
  };
  struct Copy {
    std::vector<CodeWord> code_words;  // those that point into the code cache, from the top of the stack down
    std::vector<bool> changed;         // for each slot
  };

  std::vector<Address> threads() const;
  void copy_stack(Address thread);
  static std::vector<SeenCall> longest_chain(const Copy& copy, std::span<const ReturnSite> sites, const auto& may_call);

  AttachedVm& vm_;
  AddressRange code_;
  uint32_t glances_ = 0;
  size_t next_thread_ = 0;
  std::map<Address, std::vector<uint8_t>> last_;  // by the stack's base
  std::vector<Copy> copies_;
};

}  // namespace mda::hotspot
