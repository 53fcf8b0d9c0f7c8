// A method's MDO, with what the compiler needs in order to find and count its cells.
#pragma once

#include <mda/jit/ir/ops.h>
#include <mda/jit/runtime/objects/klass.h>
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>

#include <vector>

namespace mda::jit {

// HotSpot 17's layout, with invocation and backedge words that never wrap.
const Layout& native_layout();

class MethodProfile {
 public:
  // Throws BadInput if the bytecode cannot be decoded.
  MethodProfile(JavaMethod& owner, MdoBuilder& builder);

  // Null until the method's first compilation.
  static MethodProfile* of(const JavaMethod& method) { return static_cast<MethodProfile*>(method.compiled); }

  Record record(uint32_t bci) const;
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

  // The MDO's trap history tells of level 4 alone, and not of every site. This has the rest.
  void note_failure(uint32_t bci, Guess guess) { failures_.emplace_back(bci, guess); }
  bool has_failed(uint32_t bci, Guess guess) const;

  JavaMethod& method;
  uint32_t recompilations = 0;
  bool may_guess = true;

 private:
  uint64_t* word(uint32_t offset) const { return reinterpret_cast<uint64_t*>(bytes_.data() + offset); }

  std::span<uint8_t> bytes_;
  std::span<std::pair<uint32_t, uint32_t>> positions_;  // of each record, by rising bci
  std::vector<std::pair<uint32_t, Guess>> failures_;

 public:
  MethodDataWriter data;
};

// A call or type check that is linked and counted when it runs. Code calls it as it would a JavaMethod; `entry` is a
// stub that serves the last class seen, or any once the rows are full, and leaves all else to the VM.
struct InlineCache {
  const void* entry = nullptr;
  uint32_t klass = 0;
  uint32_t array_klass = 0;   // of aastore
  uint32_t result = 0;        // the JavaMethod to run, or a type check's answer
  uint32_t counter = 0;       // the address of the cell to add 1 to
  uint32_t failures = 0;      // that of the cell to take 1 from
  uint32_t rows = 0;          // that of the first receiver row, once all are taken
  uint32_t lookup = 0;        // with `rows`: an offset in the receiver's class, or a selector
  uint32_t record_flags = 0;  // that of the byte with the null-seen flag
};

}  // namespace mda::jit
