// Finds records in an MDO, checking every size that the bytes claim, and reads the header's fields.
#include <fmt/core.h>
#include <mda/profile/method_data.h>

namespace mda {

void MethodData::refuse_header(std::span<const uint8_t> bytes, const Layout& layout) {
  const HeaderOffsets& header = layout.header;
  if (bytes.size() < header.data)
    throw BadInput(fmt::format("the profile has {} bytes, but its header needs {}", bytes.size(), header.data));
  throw BadInput(fmt::format("the profile claims {} bytes, {} of them records, but has {} (the limit is {})",
                             load_ordered<uint32_t>(bytes.data() + header.size, layout.order),
                             load_ordered<uint32_t>(bytes.data() + header.data_size, layout.order), bytes.size(),
                             max_mdo_size));
}

Record MethodData::record_at(uint32_t position) const {
  const bool extra = position >= normal_size_;
  return read(data_, *layout_, position, extra ? end_ : normal_size_, extra);
}

Record MethodData::read(const uint8_t* data, const Layout& layout, uint32_t position, uint32_t limit, bool extra) {
  if (position >= limit || limit - position < layout.record_header_size)
    throw BadInput(fmt::format("no record fits at offset {}: the records end at {}", position, limit));
  const uint8_t* at = data + position;
  const uint8_t tag = at[record_header::tag];
  const Kind kind = tag < layout.kind_of_tag.size() ? layout.kind_of_tag[tag] : Kind::none;
  if (kind == Kind::none && (tag != 0 || !extra))
    throw BadInput(fmt::format("the record at offset {} has the unknown tag {}", position, tag));

  const std::string_view kind_name = record_kind(kind).hotspot_name;
  uint32_t size = layout.record_size(kind);
  if (size > limit - position)
    throw BadInput(
        fmt::format("{} at offset {} needs {} bytes, but the records end at {}", kind_name, position, size, limit));
  if (!record_kind(kind).elements.empty()) {
    const uint64_t length = load_cell(at, layout.fixed_cells(kind), layout);
    const bool has_arms = kind != Kind::multi_branch || (length >= 2 && length % 2 == 0);
    if (!has_arms || length > (limit - position - size) / layout.word_size)
      throw BadInput(fmt::format("{} at offset {} claims {} cells, which cannot be", kind_name, position, length));
    size = layout.record_size(kind, static_cast<uint32_t>(length));
  }
  // With 4-byte words a speculative trap takes a slot and a half, so the last free slot may be a half.
  if (kind == Kind::none && size > layout.word_size && at[layout.word_size] != 0) size = layout.word_size;
  const Kind extended = record_kind(kind).extends;
  return {at, layout, position, size, extended == Kind::none ? kind : extended};
}

void MethodData::check() const {
  int64_t previous = -1;
  for (const Record& record : records()) {
    if (record.bci() <= previous)
      throw BadInput(
          fmt::format("the record at offset {} has bci {}, after bci {}", record.position(), record.bci(), previous));
    previous = record.bci();
  }
  for ([[maybe_unused]] const Record& record : extra_records()) continue;
}

Record MethodData::find(uint32_t bci, uint32_t hint) const {
  for (const Record& record : Records{*this, hint, false}) {
    if (record.bci() == bci) return record;
    if (record.bci() > bci) break;
  }
  // Slots are claimed in order, so a free one shows that no trap or exception went unrecorded.
  for (const Record& record : extra_records()) {
    if (!record) return Record::no_exception_seen(*layout_);
    if (record.kind() == Kind::arg_info) break;
    if (record.kind() == Kind::bit && record.bci() == bci) return record;
  }
  return Record::exception_possibly_not_recorded(*layout_);
}

Record MethodData::parameters() const {
  for (const Record& record : extra_records())
    if (record.kind() == Kind::parameters_type) return record;
  return Record::no_exception_seen(*layout_);
}

bool MethodData::is_handler(const Record& record) const {
  const std::optional<uint32_t> first = field(layout_->header.handlers_index);
  return first && record.kind() == Kind::bit && record.position() >= *first;
}

bool MethodData::is_mature(const MaturityThresholds& thresholds) const {
  const uint64_t calls = invocations().value_or(0), loops = backedges().value_or(0);
  const auto reaches = [&](uint64_t count, uint64_t threshold) {
    return static_cast<double>(count) * 100 >=
           static_cast<double>(threshold) * static_cast<double>(thresholds.percentage);
  };
  return counters_overflowed() || reaches(calls, thresholds.invocation) || reaches(loops, thresholds.backedge) ||
         (reaches(calls, thresholds.min_invocation) && reaches(saturating_add(calls, loops), thresholds.compile));
}

uint32_t MethodData::trap_count(uint32_t reason_number, bool osr) const {
  const Layout& layout = *layout_;
  if (!layout.header.trap_history || reason_number >= layout.trap_history_length || (osr && !layout.has_osr_history))
    return 0;
  return bytes()[*layout.header.trap_history + reason_number + (osr ? layout.trap_history_length : 0u)];
}

uint32_t MethodData::deopt_count(DeoptReason reason) const {
  const std::optional<uint32_t> number = reason_number(*layout_, reason);
  return number ? trap_count(*number, false) : 0;
}

uint32_t MethodData::osr_deopt_count(DeoptReason reason) const {
  const std::optional<uint32_t> number = reason_number(*layout_, reason);
  return number ? trap_count(*number, true) : 0;
}

}  // namespace mda
