// Fuzzes the accessors, the writer and the builder. Four bytes choose the Layout; the rest are taken as an MDO's
// records, and again as bytecode.
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/report/show.h>

#include <cstdlib>

namespace {

using namespace mda;

Layout chosen_layout(uint8_t bits, uint8_t widths) {
  Layout layout = hotspot17_layout(bits & 1 ? 4 : 8, bits & 2 ? std::endian::big : std::endian::little);
  if (bits & 4) {  // JDK 8
    layout.record_header_size = layout.word_size;
    layout.trap_bits = 4;
  }
  if (bits & 8) {
    layout.has_nonprofiled_count = false;
    layout.type_check_overflow = bits & 16 ? TypeCheckOverflow::count_cell : TypeCheckOverflow::dropped;
  }
  add_operand_records(layout);
  layout.history_has_exceptions = bits & 32;
  layout.method_profile_width = bits >> 6;
  layout.type_profile_width = (widths & 15) % (max_profile_width + 1);
  layout.bci_profile_width = (widths >> 4) % (max_profile_width + 1);
  layout.check();
  return layout;
}

// Nothing here may throw, since the MDO has passed check().
void exercise(const Layout& layout, std::vector<uint8_t> bytes, std::span<const uint8_t> code) {
  MethodDataWriter mdo{bytes, layout};
  for (const Record& record : mdo.records()) {
    if (mdo.find(record.bci(), record.position()).size() != mdo.record_at(record.position()).size()) std::abort();
    std::vector<double> shares(record.cell_count());
    record.switch_probabilities(shares);
    record.taken_probability();
    if (has_receivers(record.kind())) mdo.count_receiver(record, 8, 3);
    if (record.kind() == Kind::ret) mdo.count_return(record, 7);
    mdo.count_failed_check(record);
  }
  mdo.record_trap(1, DeoptReason::unstable_if, true, true);
  mdo.note_exception(2);
  to_string(mdo);

  Snapshot snapshot;
  snapshot.layout = layout;
  snapshot.methods.emplace_back().mdo = std::move(bytes);
  snapshot.methods[0].bytecode.assign(code.begin(), code.end());
  Output out;
  for (const Format format : {Format::text, Format::json}) write_show(out, snapshot, {format}, {true, true});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 4) return 0;
  const Layout layout = chosen_layout(data[0], data[1]);
  const std::span<const uint8_t> rest{data + 4, size - 4};

  std::vector<uint8_t> bytes(layout.header.data + rest.size());
  std::copy(rest.begin(), rest.end(), bytes.begin() + layout.header.data);
  store_ordered(&bytes[layout.header.size], static_cast<uint32_t>(bytes.size()), layout.order);
  store_ordered(&bytes[layout.header.data_size], uint32_t{load_ordered<uint16_t>(data + 2, std::endian::little)},
                layout.order);
  const auto accepted = [](auto check) {
    try {
      return check(), true;
    } catch (const BadInput&) {
      return false;
    }
  };
  if (accepted([&] { MethodData{bytes, layout}.check(); })) exercise(layout, bytes, {});

  MdoBuilder builder{layout};
  if (accepted([&] { builder.plan(rest, data[2]); })) exercise(layout, builder.build(), rest);
  return 0;
}
