// Finds each ring by its symbol, and parses its lines. One that is being written may be half of each of two, so a line
// counts only if it names code that is in the snapshot.
#include <mda/profile/hotspot/event_rings.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot/description.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

namespace mda::hotspot {
namespace {

// A record is a time, a thread, a pointer to its own text, and the text.
constexpr uint64_t ring_record_size = 280, ring_text_pointer = 16, ring_text = 24;
constexpr uint64_t largest_ring_object = 256, max_ring_length = 1u << 16;

struct RingLine {
  uint64_t time_ns;
  std::string text;
};

// The ring's length, next index and count follow a mutex whose size differs between releases.
std::vector<RingLine> read_ring(AttachedVm& vm, std::optional<Address> variable) {
  Reader& reader = vm.reader;
  const auto length = static_cast<uint64_t>(vm.flag("LogEventsBufferEntries").value_or(0));
  const Address ring = variable && reader.word_size() == 8 ? reader.word(*variable) : 0;
  if (ring == 0 || length == 0 || length > max_ring_length) return {};
  for (Address field = ring; field < ring + largest_ring_object; field += 8) {
    if (reader.u32(field) != length || reader.u32(field + 4) >= length || reader.u32(field + 8) > length) continue;
    std::vector<RingLine> lines;
    Address record = reader.word(field + 16);
    for (uint32_t left = reader.u32(field + 8); left != 0; --left, record += ring_record_size) {
      const auto seconds = std::bit_cast<double>(reader.u64(record));
      if (reader.word(record + ring_text_pointer) != record + ring_text || !(seconds >= 0 && seconds < 1e9)) return {};
      lines.push_back(
          {static_cast<uint64_t>(seconds * 1e9), reader.c_string(record + ring_text, ring_record_size - ring_text)});
    }
    std::ranges::stable_sort(lines, {}, &RingLine::time_ns);
    return lines;
  }
  return {};
}

// What follows `key`, up to the next space.
std::string_view word_after(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == text.npos) return {};
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find(' '));
}

template <typename T>
std::optional<T> leading_number(std::string_view text, int base = 10) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  T number = 0;
  const bool is_number = std::from_chars(text.data(), text.data() + text.size(), number, base).ec == std::errc{};
  return is_number ? std::optional{number} : std::nullopt;
}

// A compilation leaves "  12  4  Foo::bar (5 bytes)", then "nmethod 12 ..." or "  12   COMPILE SKIPPED: why".
void add_compilations(const std::vector<RingLine>& lines, const Snapshot& snapshot, CompiledCode& code) {
  constexpr std::string_view skipped = "COMPILE SKIPPED: ";
  std::map<uint32_t, uint64_t> started;
  for (const auto& [time_ns, text] : lines) {
    const bool is_end = text.starts_with("nmethod ");
    const std::optional<uint32_t> id = leading_number<uint32_t>(is_end ? word_after(text, "nmethod ") : text);
    if (!id) continue;
    if (const size_t at = text.find(skipped); at != text.npos) {
      const size_t why = at + skipped.size();
      code.recent_events.failures.push_back({*id, text.substr(why, text.find('\n', why) - why), time_ns});
    } else if (!is_end) {
      started[*id] = time_ns;
    } else if (const CompiledMethod* made = code.find(*id); made && started.contains(*id)) {
      Compilation& event = code.recent_events.compilations.emplace_back(as_event(snapshot, code, *made));
      event.is_timed = true;
      event.start_ns = started[*id];
      event.duration_ns = time_ns - event.start_ns;
    }
  }
}

// "Uncommon trap: reason=unstable_if action=reinterpret pc=0x7f01 method=pkg.Foo.bar(I)I @ 12 c2"
void add_deoptimization(const RingLine& line, const CodeCache& cache, const Snapshot& snapshot, CompiledCode& code) {
  const std::string_view reason = word_after(line.text, "Uncommon trap: reason=");
  const std::string_view spelt = word_after(line.text, " method="), names = spelt.substr(0, spelt.find('('));
  const std::optional<uint32_t> bci = leading_number<uint32_t>(word_after(line.text, " @ "));
  const size_t dot = names.rfind('.');
  if (reason.empty() || !bci || dot == names.npos) return;
  const auto method = std::ranges::find_if(snapshot.methods, [&](const Method& each) {
    return each.name == names.substr(dot + 1) && each.descriptor == spelt.substr(names.size()) &&
           each.class_name == names.substr(0, dot);
  });
  if (method == snapshot.methods.end()) return;

  Deoptimization event{.compiler = optimizer_name(snapshot),
                       .site = {{method->class_name, method->name, method->descriptor}, *bci, method->line_at(*bci)},
                       .instruction = {},
                       .reason = std::string{reason.substr(0, reason.find("_or_"))},
                       .action = std::string{word_after(line.text, " action=")},
                       .time_ns = line.time_ns};
  if (const auto instruction = instruction_at(*method, *bci)) event.instruction = name(instruction->opcode);

  // The code that trapped may have been freed, and its place given to other code.
  const Blob* blob = cache.blob_at(leading_number<Address>(word_after(line.text, " pc=0x"), 16).value_or(0));
  if (const CompiledMethod* there = blob && blob->nmethod ? code.find(cache.nmethods()[*blob->nmethod].id) : nullptr) {
    const auto is_site = [&](const CompiledTrap& trap) {
      return trap.bci == *bci && code.method_in(*there, trap.scope).name == method->name;
    };
    if (there->in_use ? std::ranges::any_of(there->traps, is_site) : there->level == tiering::optimized)
      event.compile_id = there->id;
  }
  code.recent_events.deoptimizations.push_back(std::move(event));
}

}  // namespace

void read_recent_events(AttachedVm& vm, const CodeCache& cache, Snapshot& snapshot) {
  if (!snapshot.code) return;
  const std::optional<Address> since_jdk19 = vm.private_symbol("_ZN14CompilationLog4_logE");
  add_compilations(read_ring(vm, since_jdk19 ? since_jdk19 : vm.private_symbol("_ZL16_compilation_log")), snapshot,
                   *snapshot.code);
  for (const RingLine& line : read_ring(vm, vm.private_symbol("_ZN6Events15_deopt_messagesE")))
    add_deoptimization(line, cache, snapshot, *snapshot.code);
}

}  // namespace mda::hotspot
