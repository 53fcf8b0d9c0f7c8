// The history of HotSpot's trap reasons, records and MDO header.
#include <mda/profile/hotspot/jdk_releases.h>
#include <mda/profile/hotspot/vm_layout.h>

#include <charconv>

namespace mda::hotspot {
namespace {

// In the order of their numbers.
struct ReasonLife {
  std::string_view name;
  Releases releases = {};
  bool needs_jvmci = false;
};
constexpr ReasonLife reason_lives[] = {{"none"},
                                       {"null_check"},
                                       {"null_assert"},
                                       {"range_check"},
                                       {"class_check"},
                                       {"array_check"},
                                       {"intrinsic"},
                                       {"bimorphic"},
                                       {"profile_predicate", {11}},
                                       {"auto_vectorization_check", {25}},
                                       {"unloaded"},
                                       {"uninitialized"},
                                       {"initialized", {13}},
                                       {"unreached"},
                                       {"unhandled"},
                                       {"constraint"},
                                       {"div0_check"},
                                       {"age"},
                                       {"predicate"},
                                       {"loop_limit_check"},
                                       {"speculate_class_check"},
                                       {"speculate_null_check", {9}},
                                       {"speculate_null_assert", {10}},
                                       {"rtm_state_change", {8, 23}},
                                       {"unstable_if"},
                                       {"unstable_fused_if", {9}},
                                       {"receiver_constraint", {17}},
                                       {"not_compiled_exception_handler", {26}},
                                       {"short_running_long_loop", {26}},
                                       {"aliasing", {9, 25}, true},
                                       {"transfer_to_interpreter", {}, true},
                                       {"not_compiled_exception_handler", {9, 25}, true},
                                       {"unresolved", {}, true},
                                       {"jsr_mismatch", {}, true}};

}  // namespace

int feature_release(std::string_view version) {
  if (version.starts_with("1.")) version.remove_prefix(2);
  int release = 0;
  std::from_chars(version.begin(), version.end(), release);
  return release;
}

Layout layout_of_release(uint32_t jdk, uint8_t word_size, bool jvmci_build) {
  Layout layout = hotspot17_layout(word_size);
  layout.header = {};
  if (jdk <= 10) {
    layout.record_header_size = word_size;
    layout.trap_bits = 4;
  }
  if (jdk >= 28) add_operand_records(layout);
  set_record_meanings(layout, jvmci_build && jdk < 22, jdk >= 22, false);
  layout.trap_reasons.clear();
  for (const ReasonLife& reason : reason_lives)
    if (reason.releases.has(jdk) && (jvmci_build || !reason.needs_jvmci)) layout.trap_reasons.emplace_back(reason.name);
  layout.trap_history_length = static_cast<uint8_t>(layout.trap_reasons.size());
  layout.has_osr_history = jvmci_build;
  layout.history_has_exceptions = true;
  return layout;
}

HeaderOffsets mdo_header_since_jdk25(const Layout& layout) {
  const uint32_t word = layout.word_size;
  const bool jvmci_build = layout.has_osr_history;
  uint32_t end = 2 * word;  // the C++ vtable and the method
  const auto field = [&](uint32_t size, uint32_t count = 1) {
    const uint32_t start = round_up(end, size);
    end = start + size * count;
    return start;
  };
  HeaderOffsets header;
  header.size = field(4);
  field(4);     // a hint for searches
  field(word);  // the lock for extra data
  header.decompiles = field(4);
  header.overflow_recompiles = field(4);
  header.overflow_traps = field(4);
  header.trap_history = field(word, round_up(layout.trap_history_length * (jvmci_build ? 2u : 1u), word) / word);
  field(word, 4);  // escape analysis
  header.invocations = field(4);
  header.backedges = field(4);
  header.invocations_start = field(4);
  header.backedges_start = field(4);
  field(4, 5);                   // tenure traps, two masks, loops and blocks, and whether to profile
  if (jvmci_build) field(word);  // failed speculations
  if (jvmci_build) header.ir_size = field(4);
  header.data_size = field(4);
  header.parameters_index = field(4);
  header.handlers_index = field(4);
  header.data = field(word);
  return header;
}

}  // namespace mda::hotspot
