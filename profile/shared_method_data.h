// SharedMethodData: an MDO in which any number of threads count while others read it. No count is lost.
#pragma once

#include <mda/profile/method_data_writer.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

namespace mda {

// Every member may be called from any thread at any time. Counting takes no lock. A reader works on a copy, as
// HotSpot's compilers do, so that a profile does not change in the middle of a compilation.
class SharedMethodData {
 public:
  // A record to count in. It is false if there is none, and stays valid as long as the MDO.
  struct Site {
    uint32_t offset = 0, cells = 0;
    Kind kind = Kind::none;

    static Site of(const Record& record) { return {record.offset(), record.cell_count(), record.kind()}; }
    explicit operator bool() const { return kind != Kind::none; }
  };

  // The bytes must be aligned as from malloc, and in this machine's byte order. They and the Layout must outlive it.
  SharedMethodData(std::span<uint8_t> bytes, const Layout& layout);
  SharedMethodData(std::span<uint8_t>, Layout&&) = delete;

  const Layout& layout() const { return structure_.layout(); }
  Site find(uint32_t bci) const;  // walks the records
  Site parameters() const { return parameters_; }

  // As MethodDataWriter's.
  void add(Site site, uint32_t cell, uint64_t times = 1);
  void count_branch(Site site, bool taken) { add(site, taken ? cell::taken : cell::not_taken); }
  void count_receiver(Site site, uint64_t klass, uint64_t times = 1);
  void count_failed_check(Site site, uint64_t times = 1);
  void note_null(Site site);
  void note_type(Site site, uint32_t index, uint64_t klass);
  // Each returns the new count, so that just one thread sees each multiple of a notification period.
  uint64_t count_invocations(uint64_t times = 1);
  uint64_t count_backedges(uint64_t times = 1);

  // The view is of `storage`. Each cell is read whole, but not all at one instant.
  MethodData copy_to(std::vector<uint8_t>& storage) const;

  // Makes any other change, such as a trap, remapping or decay. `change` runs under a lock, on a copy; what other
  // threads count meanwhile is added to its result. If it throws, nothing changes.
  void update(const std::function<void(MethodDataWriter&)>& change);
  static void update_both(SharedMethodData& a, SharedMethodData& b,  // which may be one and the same
                          const std::function<void(MethodDataWriter&, MethodDataWriter&)>& change);

 private:
  uint8_t* cell_at(Site site, uint32_t cell) const;
  uint64_t count_in_header(std::optional<uint32_t> offset, uint64_t times);
  void read_words(std::vector<uint8_t>& storage) const;
  void publish(std::vector<uint8_t>& before, const std::vector<uint8_t>& after);

  uint8_t* mdo_;
  MethodData structure_;  // asked only for what never changes: the kinds, bcis and sizes of normal records
  Site parameters_;
  mutable std::mutex mutex_;
};

}  // namespace mda
