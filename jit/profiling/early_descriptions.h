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

  void add(const JavaMethod& method);   // needs the VM's lock
  std::vector<Batch> finished() const;  // the first methods that were added, in their order

 private:
  void work(const std::stop_token& stop);

  std::vector<const JavaMethod*> latest_;
  mutable std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<Batch> batches_;
  size_t finished_ = 0;
  std::jthread thread_;
};

}  // namespace mda::jit
