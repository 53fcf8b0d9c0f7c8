// Copies stacks, and later links their return addresses by the sizes of the frames between them.
#include <mda/profile/hotspot/stack_glances.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot/description.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr uint64_t copied_stack_size = 64 << 10, max_java_threads = 1u << 20;
constexpr size_t threads_in_a_glance = 8, max_kept_stacks = 256, stack_word = 8;

}  // namespace

std::vector<Address> StackGlances::threads() const {
  Reader& reader = vm_.reader;
  const VmTables& tables = vm_.tables;
  std::vector<Address> threads;
  if (const auto first = tables.find_address("Threads::_thread_list")) {  // up to JDK 12
    const uint32_t next = tables.offset("JavaThread::_next");
    const uint64_t count =
        std::min<uint64_t>(reader.u32(tables.address("Threads::_number_of_threads")), max_java_threads);
    for (Address thread = reader.word(*first); thread != 0 && threads.size() < count;
         thread = reader.word(thread + next))
      threads.push_back(thread);
    return threads;
  }
  const Address list = reader.word(tables.address("ThreadsSMRSupport::_java_thread_list"));
  const Address array = reader.word(list + tables.offset("ThreadsList::_threads"));
  const uint64_t count = std::min<uint64_t>(reader.u32(list + tables.offset("ThreadsList::_length")), max_java_threads);
  for (uint64_t i = 0; i < count; ++i) threads.push_back(reader.word(array + i * stack_word));
  return threads;
}

void StackGlances::glance() {
  vm_.reader.forget();
  try {
    std::vector<Address> running = threads();
    std::vector<Address> fields = running;
    for (Address& field : fields) field += vm_.tables.offset("JavaThread::_thread_state");
    std::vector<uint8_t> states(4 * fields.size());
    vm_.memory.read_each(fields, 4, states);
    const std::optional<int32_t> in_java = vm_.tables.constant("_thread_in_Java");
    size_t count = 0;
    for (size_t i = 0; i < fields.size(); ++i)
      if (static_cast<int32_t>(load_ordered<uint32_t>(&states[4 * i], vm_.reader.order())) == in_java)
        running[count++] = running[i];
    for (size_t i = 0; i < std::min(count, threads_in_a_glance); ++i) copy_stack(running[next_thread_++ % count]);
    ++glances_;
  } catch (const Fault&) {
    return;  // a thread ended
  }
}

void StackGlances::copy_stack(Address thread) {
  const Address base = vm_.reader.word(thread + vm_.tables.offset("JavaThread::_stack_base"));
  const uint64_t half =
      vm_.reader.word(thread + vm_.tables.offset("JavaThread::_stack_size")) / 2;  // short of its guard
  std::vector<uint8_t> now(static_cast<size_t>(std::min(half, copied_stack_size)) / stack_word * stack_word);
  if (!vm_.memory.read(base - now.size(), now)) return;
  if (last_.size() == max_kept_stacks && !last_.contains(base)) last_.erase(last_.begin());
  std::vector<uint8_t>& before = last_[base];
  if (before.size() == now.size()) {
    Copy& copy = copies_.emplace_back();
    copy.changed.resize(now.size() / stack_word);
    for (uint32_t slot = 0; slot < copy.changed.size(); ++slot) {
      const auto value = load_ordered<uint64_t>(&now[slot * stack_word], std::endian::little);
      copy.changed[slot] = value != load_ordered<uint64_t>(&before[slot * stack_word], std::endian::little);
      if (code_.contains(value)) copy.code_words.push_back({slot, value});
    }
  }
  before = std::move(now);
}

// Old frames also form chains, but short ones, since what runs now has overwritten parts of them.
std::vector<SeenCall> StackGlances::longest_chain(const Copy& copy, std::span<const ReturnSite> sites,
                                                  const auto& may_call) {
  struct Frame {
    const ReturnSite* site = nullptr;
    size_t caller = 0;
    uint32_t changed_frames = 0, frames = 0;  // in the chain from here outwards
  };
  const std::vector<CodeWord>& words = copy.code_words;
  std::vector<Frame> frames(words.size());
  std::optional<size_t> best;
  for (size_t i = words.size(); i-- > 0;) {
    const auto site = std::ranges::lower_bound(sites, words[i].value, {}, &ReturnSite::address);
    if (site == sites.end() || site->address != words[i].value || site->frame_words == 0) continue;
    // The frame's own return address, whether into compiled code or the interpreter, shows that it is a frame.
    const uint64_t end = uint64_t{words[i].slot} + site->frame_words;
    const auto caller = std::ranges::lower_bound(words, end, {}, &CodeWord::slot);
    if (caller == words.end() || caller->slot != end) continue;
    // The callee keeps its caller's rbp, which may be the only variable that changes, just below the return address.
    const auto first = copy.changed.begin() + std::max<ptrdiff_t>(words[i].slot, 1) - 1;
    const auto last = copy.changed.begin() + static_cast<ptrdiff_t>(end);
    const auto outer = static_cast<size_t>(caller - words.begin());
    if (frames[outer].site && !may_call(frames[outer].site->call, site->call.compile_id)) continue;
    frames[i] = {&*site, outer, frames[outer].changed_frames + (std::find(first, last, true) != last),
                 frames[outer].frames + 1};
    const auto rank = [&](size_t at) { return std::pair{frames[at].changed_frames, frames[at].frames}; };
    if (frames[i].changed_frames != 0 && (!best || rank(i) > rank(*best))) best = i;
  }
  std::vector<SeenCall> chain;
  if (best)
    for (size_t at = *best; frames[at].site; at = frames[at].caller) chain.push_back(frames[at].site->call);
  return chain;
}

void StackGlances::report(const Snapshot& snapshot, std::span<const ReturnSite> sites, Activity& activity) const {
  if (glances_ < 2 || !snapshot.code) return;
  activity.glances = glances_ - 1;  // the first only gives something to compare with
  // An old frame may lie right below a live one that called something else.
  const CompiledCode& code = *snapshot.code;
  const CodeIndex index{snapshot};
  const auto may_call = [&](SeenCall call, uint32_t callee) {
    const CompiledMethod& caller = *code.find(call.compile_id);
    const std::string signature = index.target_of(caller, caller.calls[call.call]).value_or("");
    const CallTarget target = CallTarget::of(signature);
    return target.selector.empty() || target.class_name.starts_with("java.lang.invoke.") ||
           target.name() == code.methods[code.find(callee)->method].name;
  };
  std::map<std::vector<SeenCall>, uint32_t> times;
  for (const Copy& copy : copies_) ++times[longest_chain(copy, sites, may_call)];
  for (const auto& [chain, count] : times) activity.stacks.push_back({chain, count});
}

}  // namespace mda::hotspot
