// MethodDataWriter: updates an MDO as HotSpot 17's interpreter and deoptimizer do. Counts saturate.
#pragma once

#include <mda/profile/method_data.h>

#include <cstdint>
#include <functional>
#include <span>

namespace mda {

// Takes counts from later ones, and notes what became of them. One that is unknown, or has fallen, gives 0.
struct Subtraction {
  uint64_t operator()(std::optional<uint64_t> now, std::optional<uint64_t> earlier) {
    if (!now || !earlier) return 0;
    fallen += *now < *earlier ? 1U : 0U;
    gained |= *now > *earlier;
    return saturating_sub(*now, *earlier);
  }

  uint64_t fallen = 0;
  bool gained = false;
};

// Each Record passed in must come from this view, by find(), record_at() or iteration.
// It is for one thread at a time; see SharedMethodData for more.
class MethodDataWriter : public MethodData {
 public:
  MethodDataWriter(std::span<uint8_t> bytes, const Layout& layout) : MethodData(bytes, layout), mdo_(bytes.data()) {}
  MethodDataWriter(std::span<uint8_t>, Layout&&) = delete;

  void set_cell(const Record& record, uint32_t cell, uint64_t value);
  void add(const Record& record, uint32_t cell, uint64_t times = 1);  // as in add(record, cell::not_taken)
  void set_flags(const Record& record, uint8_t mask);
  void set_trap_state(const Record& record, TrapState state);

  void count_branch(const Record& record, bool taken) { add(record, taken ? cell::taken : cell::not_taken); }
  // The class's row, else the first empty row, else the record's overflow cell. For calls and type checks.
  void count_receiver(const Record& record, uint64_t klass, uint64_t times = 1);
  void count_failed_check(const Record& record, uint64_t times = 1);
  void count_return(const Record& record, uint32_t target_bci);  // ret
  void note_null(const Record& record) { set_flags(record, layout().null_seen_flag); }
  void note_exception(uint32_t bci);  // takes a spare slot if the bci has no record
  // An argument, parameter or result, by its index as in Record::type_entry(). Class ids are multiples of 4; 0 is null.
  void note_type(const Record& record, uint32_t index, uint64_t klass);
  void set_type_entry(const Record& record, uint32_t index, const TypeEntry& entry);  // all but its slot

  // As in HotSpot, the count of receivers in no row goes too, since they may have been of the class that left.
  void clear_row(const Record& record, uint32_t row);
  // Gives each class in a row or a type entry the id that `new_id` returns; 0 clears it, as for an unloaded class.
  void remap_classes(const std::function<uint64_t(uint64_t)>& new_id);
  // Multiplies every count by a factor above 0 and up to 1, so that new behaviour soon outweighs old. None falls to 0.
  void decay(double factor = 0.5);
  // Leaves what has been counted since `earlier`, a copy of this MDO. Throws BadInput if its records are others.
  void subtract(const MethodData& earlier, Subtraction& less);
  void reset_counts();  // forgets counts, classes and flags, but not which guesses failed
  void reset();         // as when it was built

  // Adds to the history (its OSR half if `osr`) and to the site's trap state, taking a spare slot if need be.
  // `recompiled` marks the site as the cause of a recompilation. Returns the site's state before this trap.
  TrapState record_trap(uint32_t bci, DeoptReason reason, bool osr = false, bool recompiled = false);
  // The bci's record, else a spare slot claimed for it; false if none is free.
  Record find_or_claim(uint32_t bci);

  // Header fields. One that the Layout lacks is left alone.
  void count_invocations(uint64_t times = 1);
  void count_backedges(uint64_t times = 1);
  void set_invocations(uint64_t count);
  void set_backedges(uint64_t count);
  void set_start_values(uint64_t invocations, uint64_t backedges);
  void reset_start_values();  // to the present counts, so that the next tier must be earned again
  void set_trap_count(uint32_t reason_number, bool osr, uint64_t count);
  void count_decompile();
  void set_decompile_count(uint64_t count);
  void set_overflow_trap_count(uint64_t count);
  void set_overflow_recompile_count(uint64_t count);
  void set_compiled_ir_size(uint64_t size);

 private:
  void set_field(std::optional<uint32_t> offset, uint64_t value);
  void set_counter(std::optional<uint32_t> offset, uint64_t count);

  uint8_t* mdo_;
};

}  // namespace mda
