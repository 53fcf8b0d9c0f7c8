// Lays out a method's MDO in low memory, where generated code can reach each cell in one instruction.
#include <mda/jit/profiling/method_profile.h>

#include <algorithm>

namespace mda::jit {
namespace {

std::span<uint8_t> build_mdo(const JavaMethod& method, MdoBuilder& builder, LowMemory& low) {
  const size_t size = builder.plan(method.code.bytes, method.signature().argument_slots());
  const std::span bytes{static_cast<uint8_t*>(low.allocate(size)), size};
  builder.build(bytes);
  return bytes;
}

Layout& the_native_layout() {
  static Layout layout = [] {
    Layout wide = hotspot17_layout();
    wide.counter_size = 8;
    wide.counter_shift = 0;
    wide.exception_seen_flag = 0;
    return wide;
  }();
  return layout;
}

// The compiler's thread asks without the VM's lock.
std::mutex failures_mutex;

}  // namespace

const Layout& native_layout() { return the_native_layout(); }
void set_type_profile_width(uint32_t rows) { the_native_layout().type_profile_width = static_cast<uint8_t>(rows); }

MethodProfile::MethodProfile(JavaMethod& owner, MdoBuilder& builder, Counters& counters)
    : method(owner),
      counters_(counters),
      bytes_(build_mdo(owner, builder, counters.memory())),
      positions_(builder.records().size()),
      data(bytes_, native_layout()) {
  std::transform(builder.records().begin(), builder.records().end(), positions_.begin(), [](const auto& placed) {
    return std::pair{placed.bci, placed.offset - native_layout().header.data};
  });
}

uint32_t MethodProfile::position_of(uint32_t bci) const {
  return std::lower_bound(positions_.begin(), positions_.end(), std::pair{bci, 0U})->second;
}

void MethodProfile::refresh_guide(Classes& classes) const {
  refresh();
  if (trained) trained->add_to(data, classes, method.holder->loader);
}

uint64_t* MethodProfile::receiver_cell(const Record& record, const Klass& klass) const {
  for (uint32_t row = 0; row < record.row_count(); ++row)
    if (record.row(row).klass == low_address(&klass)) return cell(record, native_layout().receiver_count_cell(row));
  return overflow_cell(record);
}

bool MethodProfile::note_catch(uint32_t handler) {
  const bool is_news = std::ranges::count(used_handlers_, handler) == 0;
  if (is_news) used_handlers_.push_back(handler);
  return is_news;
}

void MethodProfile::note_array(uint32_t bci, Klass& klass) {
  if (Klass*& known = arrays_.try_emplace(bci, &klass).first->second; known != &klass) known = nullptr;
}

Klass* MethodProfile::array_at(uint32_t bci) const {
  const auto found = arrays_.find(bci);
  return found != arrays_.end() ? found->second : nullptr;
}

void MethodProfile::note_failure(uint32_t bci, Guess guess) {
  if (has_failed(bci, guess)) return;
  const std::lock_guard lock{failures_mutex};
  failures_.emplace_back(bci, guess);
}

bool MethodProfile::has_failed(uint32_t bci, Guess guess) const {
  const std::lock_guard lock{failures_mutex};
  return std::find(failures_.begin(), failures_.end(), std::pair{bci, guess}) != failures_.end();
}

}  // namespace mda::jit
