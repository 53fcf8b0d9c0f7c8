// Lays out an empty MDO as HotSpot 17 does: records, displacements, spare slots and ArgInfoData.
#pragma once

#include <mda/layout/layout.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mda {

// A place to profile, for a VM whose code is not JVM bytecode.
struct RecordSite {
  uint32_t bci = 0;  // at most 65535
  Kind kind = Kind::counter;
  // Optional for a jump or branch. A multi_branch needs one for each arm, the default's first.
  std::vector<uint32_t> targets = {};
};

// The values whose classes are profiled besides receivers, as under -XX:TypeProfileLevel. A slot is the VM's own
// number.
struct TypePlan {
  struct Call {
    uint32_t bci = 0;
    std::vector<uint32_t> argument_slots = {};
    bool result = false;
  };
  std::vector<Call> calls = {};  // by rising bci; each at a counter or a virtual call
  std::vector<uint32_t> parameter_slots = {};
};

// plan(), perhaps add_types(), then build(). One builder serves any number of methods, and soon stops allocating.
//
// A cell's distance from the MDO's start is `offset + layout.cell_offset(cell::taken)`, a receiver row's is
// `offset + layout.cell_offset(layout.receiver_cell(row))`, and the flags byte's is `offset + record_header::flags`.
// The invocation and backedge words are at `*layout.header.invocations` and `*layout.header.backedges`.
class MdoBuilder {
 public:
  struct Placed {
    uint32_t offset;  // from the MDO's start
    uint32_t bci;
    Kind kind;
    uint32_t first_target, target_count;
  };

  explicit MdoBuilder(const Layout& layout);  // which must outlive the builder
  explicit MdoBuilder(Layout&&) = delete;

  // Each returns the MDO's size in bytes, a multiple of the word size, or throws BadInput.
  // `parameter_slots` counts the receiver, and two for a long or double.
  size_t plan(std::span<const uint8_t> bytecode, uint32_t parameter_slots);
  size_t plan(std::span<const RecordSite> sites, uint32_t parameter_slots = 0,
              uint32_t spare_slots = 8);  // by rising bci

  size_t add_types(TypePlan types);  // once; it moves the records

  // Writes the planned MDO into zeroed memory.
  void build(std::span<uint8_t> memory) const;
  std::vector<uint8_t> build() const;

  std::span<const Placed> records() const { return records_; }  // by rising bci
  std::optional<uint32_t> offset_at(uint32_t bci) const;

 private:
  void start();
  void place(uint32_t bci, Kind kind, size_t first_target);
  size_t finish(uint32_t parameter_slots, uint32_t spare_slots);
  const Placed* first_from(uint32_t bci) const;
  void write_record(uint8_t* mdo, const Placed& record) const;
  void write_types(uint8_t* record, Kind kind, std::span<const uint32_t> slots, bool result) const;

  const Layout& layout_;
  std::array<uint8_t, kind_count> tags_{};
  std::vector<Placed> records_;
  std::vector<uint32_t> targets_;
  TypePlan types_;
  uint32_t data_end_ = 0, arg_info_ = 0, parameter_slots_ = 0, size_ = 0;
};

}  // namespace mda
