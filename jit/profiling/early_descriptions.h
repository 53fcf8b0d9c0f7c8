// Packs the descriptions of methods on a spare core while the program runs, which halves the work of a snapshot.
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

  // Takes the thread that is likely to make the snapshot, whose memory for that is then faulted in too.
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
