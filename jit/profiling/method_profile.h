// A method's MDO, with what the compiler needs in order to find and count its cells.
#pragma once

#include <mda/jit/profiling/guess.h>
#include <mda/jit/profiling/path_profile.h>
#include <mda/jit/profiling/training.h>
#include <mda/jit/runtime/objects/klass.h>
#include <mda/jit/runtime/threads/counters.h>
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <vector>

namespace mda::jit {

// HotSpot 17's layout, with invocation and backedge words that never wrap.
const Layout& native_layout();
// Before the first MDO is made.
void set_type_profile_width(uint32_t rows);

class MethodProfile {
 public:
  // Throws BadInput if the bytecode cannot be decoded.
  MethodProfile(JavaMethod& owner, MdoBuilder& builder, Counters& counters);

  // Null until the method's first compilation.
  static MethodProfile* of(const JavaMethod& method) { return static_cast<MethodProfile*>(method.compiled); }

  // Sums the threads' counts into `data`, which is as old as the last call. That needs the VM's lock.
  void refresh() const { counters_.sum({word(0), bytes_.size() / sizeof(uint64_t)}); }

  // Of all cells and threads: how much its first code has done. That needs the VM's lock too.
  int64_t all_counts() const { return counters_.total({word(0), bytes_.size() / sizeof(uint64_t)}); }
  Record record(uint32_t bci) const { return data.record_at(position_of(bci)); }
  // What the optimizer goes by: `data`, plus any training. It is laid out as `data` is, and nothing counts in it.
  void refresh_guide(Classes& classes) const;
  const MethodData& guide() const { return trained ? trained->sum() : data; }
  Record guide_at(uint32_t bci) const { return guide().record_at(position_of(bci)); }

  uint8_t* address(const Record& record) const { return bytes_.data() + record.offset(); }
  uint64_t* cell(const Record& record, uint32_t index) const {
    return word(record.offset() + native_layout().cell_offset(index));
  }
  uint64_t* invocations() const { return word(*native_layout().header.invocations); }
  uint64_t* backedges() const { return word(*native_layout().header.backedges); }
  // Where a virtual call or a type check counts a class that has no row.
  uint64_t* overflow_cell(const Record& record) const {
    return cell(record, record.kind() == Kind::type_check ? cell::nonprofiled : cell::count);
  }
  // The cell that counts this class, once it has been counted.
  uint64_t* receiver_cell(const Record& record, const Klass& klass) const;

  // What the compiler goes by at a site. The MDO's trap history reports level 4's traps as HotSpot would, and feeds the
  // limits on a whole method; it cannot tell a hoisted check from its original, and hot code leaves nothing in it.
  void note_failure(uint32_t bci, Guess guess);
  bool has_failed(uint32_t bci, Guess guess) const;

  // A handler that has caught something is compiled with the code that it covers. These need the VM's lock.
  bool note_catch(uint32_t handler);  // returns whether that is news
  std::span<const uint32_t> used_handlers() const { return used_handlers_; }

  // The class of the arrays that an aastore has met; null unless there has been just one. These need the VM's lock.
  void note_array(uint32_t bci, Klass& klass);
  Klass* array_at(uint32_t bci) const;

  JavaMethod& method;
  const std::chrono::steady_clock::time_point first_run = std::chrono::steady_clock::now();
  uint32_t throws = 0;  // that the VM saw arise here, up to the few after which their sites are noted
  uint32_t recompilations = 0;
  uint32_t refinements = 0;  // compilations that samples have asked for
  bool may_guess = true;
  std::map<uint64_t, PathProfile> paths;  // to its megamorphic calls, by PathKey
  std::unique_ptr<TrainedProfile> trained;

 private:
  uint32_t position_of(uint32_t bci) const;
  uint64_t* word(uint32_t offset) const { return reinterpret_cast<uint64_t*>(bytes_.data() + offset); }

  Counters& counters_;
  std::span<uint8_t> bytes_;
  std::vector<std::pair<uint32_t, uint32_t>> positions_;  // of each record, by rising bci
  std::vector<std::pair<uint32_t, Guess>> failures_;
  std::vector<uint32_t> used_handlers_;
  std::map<uint32_t, Klass*> arrays_;

 public:
  MethodDataWriter data;
};

}  // namespace mda::jit
