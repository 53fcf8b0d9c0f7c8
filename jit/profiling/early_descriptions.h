// Packs the descriptions of methods on a spare core while the program runs, which spares a snapshot a third of its
// work.
#pragma once

#include <mda/profile/snapshot_file.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace mda::jit {

struct JavaMethod;

class EarlyDescriptions {
 public:
  struct Batch {
    std::vector<const JavaMethod*> methods;
    std::shared_ptr<const PackedDescriptions> packed = {};
  };

  // The calling thread is taken to be the one that will make the snapshot, and its memory for that is faulted in too.
  EarlyDescriptions();

  void add(const JavaMethod& method);   // needs the VM's lock
  std::vector<Batch> finished() const;  // the first methods that were added, in their order

 private:
  void work(const std::stop_token& stop);

  std::span<char> snapshot_memory_;  // what is left to fault in
  std::vector<const JavaMethod*> latest_;
  mutable std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<Batch> batches_;
  size_t finished_ = 0;
  std::jthread thread_;
};

}  // namespace mda::jit
