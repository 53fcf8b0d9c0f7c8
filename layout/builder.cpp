// Plans where an MDO's records go, then writes the cells that do not start at zero.
#include <fmt/core.h>
#include <mda/layout/builder.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/cells.h>
#include <mda/layout/error.h>

#include <algorithm>

namespace mda {
namespace {

constexpr uint32_t speculative_traps = 3;  // HotSpot's SpecTrapLimitExtraEntries
constexpr auto no_parameters = static_cast<uint32_t>(-2);
constexpr uint64_t unused_return_row = ~uint64_t{0};

void check_mdo_size(uint64_t size) {
  if (size > max_mdo_size) throw BadInput(fmt::format("the profile would exceed the limit of {} bytes", max_mdo_size));
}

}  // namespace

MdoBuilder::MdoBuilder(const Layout& layout) : layout_(layout) {
  for (auto kind = Kind::bit; kind <= Kind::parameters_type; kind = static_cast<Kind>(static_cast<int>(kind) + 1))
    tags_[static_cast<size_t>(kind)] = layout.tag_of(kind);
}

size_t MdoBuilder::plan(std::span<const uint8_t> bytecode, uint32_t parameter_slots) {
  if (bytecode.size() > max_code_size)
    throw BadInput(fmt::format("{} bytes of code exceed the limit of {}", bytecode.size(), max_code_size));
  start();
  uint32_t trapping = 0;
  bool speculates = false;
  for (const Instruction& instruction : Instructions{bytecode}) {
    const OpcodeInfo& info = opcode_info(instruction.opcode);
    trapping += info.spare == Spare::traps;
    if (info.record == Kind::none) continue;
    speculates |= info.spare == Spare::speculates;
    const size_t first_target = targets_.size();
    for_each_target(instruction, [&](uint32_t target) { targets_.push_back(target); });
    place(instruction.bci, info.record, first_target);
  }
  // HotSpot counts a speculative trap's cells, not its slots.
  const uint32_t for_speculation = speculative_traps * layout_.record_size(Kind::speculative_trap) / layout_.word_size;
  const uint32_t for_traps = std::min(trapping, std::max(4u, trapping * 30 / 100));
  return finish(parameter_slots, std::max(for_traps, speculates ? for_speculation : 0));
}

size_t MdoBuilder::plan(std::span<const RecordSite> sites, uint32_t parameter_slots, uint32_t spare_slots) {
  start();
  for (const RecordSite& site : sites) {
    const auto refuse = [&](std::string_view why) {
      throw BadInput(fmt::format("the site at bci {} {}", site.bci, why));
    };
    if (site.bci > max_code_size) refuse("is past the limit of 65535");
    if (!records_.empty() && site.bci <= records_.back().bci) refuse("does not come after the one before it");
    if (site.kind < Kind::bit || site.kind > Kind::multi_branch) refuse("is of a kind that cannot be built");
    if (site.kind == Kind::multi_branch) {
      if (site.targets.empty()) refuse("needs a target for each arm, the default's first");
      check_mdo_size(site.targets.size());
    } else if (site.targets.size() > (site.kind == Kind::branch || site.kind == Kind::jump ? 1u : 0u)) {
      refuse("has too many targets");
    }
    const size_t first_target = targets_.size();
    targets_.insert(targets_.end(), site.targets.begin(), site.targets.end());
    place(site.bci, site.kind, first_target);
  }
  return finish(parameter_slots, spare_slots);
}

size_t MdoBuilder::add_types(TypePlan types) {
  if (size_ == 0 || !types_.calls.empty() || !types_.parameter_slots.empty())
    throw UsageError("types are added once, to an MDO that has been planned");
  const uint32_t spare_slots = (arg_info_ - data_end_) / layout_.record_header_size;
  size_ = 0;
  data_end_ = layout_.header.data;
  auto call = types.calls.begin();
  for (Placed& record : records_) {
    uint64_t cells = 2 * uint64_t{record.target_count};
    if (call != types.calls.end() && call->bci == record.bci &&
        (record.kind == Kind::counter || is_virtual_call(record.kind))) {
      record.kind = record.kind == Kind::counter ? Kind::call_type : Kind::virtual_call_type;
      cells = 2 * call->argument_slots.size() + call->result;
      ++call;
    }
    check_mdo_size(data_end_ + cells);
    record.offset = data_end_;
    data_end_ += layout_.record_size(record.kind, static_cast<uint32_t>(cells));
  }
  if (call != types.calls.end())
    throw BadInput(fmt::format("the types for bci {} belong to no call, or are out of order", call->bci));
  types_ = std::move(types);
  return finish(parameter_slots_, spare_slots);
}

void MdoBuilder::start() {
  types_.calls.clear();
  types_.parameter_slots.clear();
  records_.clear();
  targets_.clear();
  data_end_ = layout_.header.data;
  size_ = 0;
}

void MdoBuilder::place(uint32_t bci, Kind kind, size_t first_target) {
  const auto targets = static_cast<uint32_t>(targets_.size() - first_target);
  records_.push_back({data_end_, bci, kind, static_cast<uint32_t>(first_target), targets});
  data_end_ += layout_.record_size(kind, 2 * targets);
  check_mdo_size(data_end_);
}

size_t MdoBuilder::finish(uint32_t parameter_slots, uint32_t spare_slots) {
  const uint64_t arg_info = data_end_ + uint64_t{spare_slots} * layout_.record_header_size;
  uint64_t size = arg_info + layout_.record_size(Kind::arg_info) + uint64_t{parameter_slots} * layout_.word_size;
  if (const uint64_t typed = types_.parameter_slots.size())
    size += layout_.record_size(Kind::parameters_type) + 2 * typed * layout_.word_size;
  check_mdo_size(size);
  arg_info_ = static_cast<uint32_t>(arg_info);
  parameter_slots_ = parameter_slots;
  return size_ = static_cast<uint32_t>(size);
}

const MdoBuilder::Placed* MdoBuilder::first_from(uint32_t bci) const {
  const auto found =
      std::partition_point(records_.begin(), records_.end(), [&](const Placed& r) { return r.bci < bci; });
  return found == records_.end() ? nullptr : &*found;
}

std::optional<uint32_t> MdoBuilder::offset_at(uint32_t bci) const {
  const Placed* record = first_from(bci);
  return record && record->bci == bci ? std::optional{record->offset} : std::nullopt;
}

void MdoBuilder::write_record(uint8_t* mdo, const Placed& record) const {
  uint8_t* at = mdo + record.offset;
  at[record_header::tag] = tags_[static_cast<size_t>(record.kind)];
  store_ordered(at + record_header::bci, static_cast<uint16_t>(record.bci), layout_.order);

  for (uint32_t i = 0; i < record.target_count; ++i) {
    const Placed* target = first_from(targets_[record.first_target + i]);
    const int64_t displacement = int64_t{target ? target->offset : data_end_} - record.offset;
    const uint32_t cell = record.kind == Kind::multi_branch ? cell::arm_displacement(i) : cell::displacement;
    store_cell(at, cell, static_cast<uint64_t>(displacement), layout_);
  }
  if (record.kind == Kind::multi_branch) store_cell(at, 0, 2 * record.target_count, layout_);
  if (record.kind == Kind::ret) {
    for (uint32_t row = 0; row < layout_.bci_profile_width; ++row) {
      store_cell(at, cell::ret_bci(row), unused_return_row, layout_);
      store_cell(at, cell::ret_displacement(row), unused_return_row, layout_);
    }
  }
}

void MdoBuilder::write_types(uint8_t* record, Kind kind, std::span<const uint32_t> slots, bool result) const {
  const uint32_t length = layout_.fixed_cells(kind);
  record[record_header::tag] = tags_[static_cast<size_t>(kind)];
  store_cell(record, length, 2 * slots.size() + result, layout_);
  for (uint32_t i = 0; i < slots.size(); ++i) store_cell(record, length + 1 + 2 * i, slots[i], layout_);
}

void MdoBuilder::build(std::span<uint8_t> memory) const {
  if (size_ == 0) throw UsageError("an MDO must be planned before it is built");
  if (memory.size() < size_) throw UsageError(fmt::format("the MDO needs {} bytes, not {}", size_, memory.size()));
  uint8_t* mdo = memory.data();
  const HeaderOffsets& header = layout_.header;
  store_ordered(mdo + header.size, size_, layout_.order);
  store_ordered(mdo + header.data_size, data_end_ - header.data, layout_.order);
  const uint32_t parameters = arg_info_ + layout_.record_size(Kind::arg_info, parameter_slots_);
  const bool has_parameters = !types_.parameter_slots.empty();
  if (header.parameters_index)
    store_ordered(mdo + *header.parameters_index, has_parameters ? parameters - header.data : no_parameters,
                  layout_.order);
  if (header.handlers_index) store_ordered(mdo + *header.handlers_index, size_ - header.data, layout_.order);

  for (const Placed& record : records_) write_record(mdo, record);
  mdo[arg_info_ + record_header::tag] = tags_[static_cast<size_t>(Kind::arg_info)];
  store_cell(mdo + arg_info_, 0, parameter_slots_, layout_);
  for (const TypePlan::Call& call : types_.calls) {
    const Placed& record = *first_from(call.bci);
    write_types(mdo + record.offset, record.kind, call.argument_slots, call.result);
  }
  if (has_parameters) write_types(mdo + parameters, Kind::parameters_type, types_.parameter_slots, false);
}

std::vector<uint8_t> MdoBuilder::build() const {
  std::vector<uint8_t> memory(size_);
  build(memory);
  return memory;
}

}  // namespace mda
