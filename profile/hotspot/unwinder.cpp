// From a return address, each step outwards is certain. The first is not, since a sample may fall where a frame is half
// built. So the likely ways to begin are tried in turn, and the one is believed that leads to the thread's root.
#include <mda/profile/hotspot/sampling/x64_frames.h>
#include <mda/profile/hotspot/unwinder.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr uint64_t slot = 8;
// Below rbp, in an interpreted frame and in that of the call stub.
constexpr uint64_t sender_sp_below = 1 * slot, method_below = 3 * slot, call_wrapper_below = 6 * slot;
constexpr uint64_t longest_frame_search = 512 * slot;
constexpr size_t most_inlined_frames = 512, most_guesses = 64, frames_that_convince = 3;

class Unwinder {
 public:
  Unwinder(LiveCode& code, const RawSample& sample, LeafDetail detail)
      : code_(code),
        reader_(code.vm().reader),
        sample_(sample),
        detail_(detail),
        stack_{sample.rsp, sample.rsp + sample.stack.size() / slot * slot},
        bcp_below_((code.vm().release == 8 ? 7 : 8) * slot) {}

  UnwoundStack run() {
    try {
      const Blob* blob = code_.blob_at(sample_.rip);
      if (code_.is_interpreter(sample_.rip))
        begin_in_interpreter();
      else if (blob && blob->kind == BlobKind::nmethod)
        begin_in_compiled_code(code_.nmethod_of(*blob));
      else if (code_.contains(sample_.rip))
        begin_in_stub();
      else
        begin_in_native_code();
    } catch (const Fault&) {
      result_.frames.clear();
    }
    return std::move(result_);
  }

 private:
  // The registers as they will be on return to a frame.
  struct Return {
    Address pc, sp, fp;
  };
  enum class Step : uint8_t { next, root, broken };

  // 0 outside the copy.
  Address word(Address address) const {
    if (!stack_.contains(address) || stack_.end - address < slot) return 0;
    return load_ordered<uint64_t>(&sample_.stack[static_cast<size_t>(address - stack_.begin)], std::endian::little);
  }
  Return return_at(Address address, Address fp) const { return {word(address), address + slot, fp}; }
  Return caller_of_interpreted(Address fp) const { return {word(fp + slot), word(fp - sender_sp_below), word(fp)}; }
  bool is_cut_off(Address address) const { return !sample_.has_whole_stack() && address + 2 * slot > stack_.end; }

  // ---- Frames ----

  std::optional<SampledFrame> interpreted(Address method, Address bcp) {
    const std::optional<uint32_t> number = code_.method_number(method);
    if (!number) return std::nullopt;
    const AddressRange& bytecode = code_.methods()[*number].bytecode;
    const auto bci = bytecode.contains(bcp) ? std::optional{static_cast<uint16_t>(bcp - bytecode.begin)} : std::nullopt;
    return SampledFrame{*number, bci, 0};
  }

  std::optional<SampledFrame> interpreted_frame_at(Address fp) {
    const Address sender_sp = word(fp - sender_sp_below);
    if (sender_sp <= fp || sender_sp - fp > UINT16_MAX * slot || !code_.contains(word(fp + slot))) return std::nullopt;
    const std::optional<SampledFrame> frame = interpreted(word(fp - method_below), word(fp - bcp_below_));
    const bool is_sound = frame && (frame->bci || code_.methods()[frame->method].bytecode.size() == 0);
    return is_sound ? frame : std::nullopt;
  }

  // C++ code may have put rbp anywhere, but only operands and monitors lie between a call and its interpreted frame.
  Address find_interpreted_frame(Address sp) {
    for (Address fp = sp + bcp_below_; fp < sp + longest_frame_search && stack_.contains(fp); fp += slot)
      if (interpreted_frame_at(fp)) return fp;
    return 0;
  }

  void add_compiled(const Nmethod& nmethod, const PcDesc* place) {
    const NmethodHeader& header = nmethod.header();
    // A native method's wrapper has no tier.
    const auto level = header.level == 0 ? std::nullopt : std::optional{static_cast<uint8_t>(header.level)};
    Scope scope = place ? nmethod.scope(place->scope) : Scope{0, header.method, -1};
    for (size_t depth = 0; depth < most_inlined_frames; ++depth, scope = nmethod.scope(scope.caller)) {
      const auto bci = scope.bci < 0 ? std::nullopt : std::optional{static_cast<uint16_t>(scope.bci)};
      // Only the VM's own links between method handles belong to no class.
      if (const std::optional<uint32_t> method = code_.method_number(scope.method))
        result_.frames.push_back({*method, bci, level, scope.caller != 0, header.id});
      else if (level)
        break;
      if (scope.caller == 0) return;
    }
    throw Fault("method of compiled code", header.start);
  }

  // An instruction that is no safepoint belongs to the next place that the compiler recorded, if it recorded them all.
  const PcDesc* place_of_instruction(const Nmethod& nmethod, Address pc) const {
    const uint64_t offset = pc - nmethod.header().code.begin;
    const std::span places = nmethod.pc_descs();
    const auto next =
        std::ranges::partition_point(places, [&](const PcDesc& each) { return each.pc_offset <= offset; });
    return detail_ == LeafDetail::compilation || next == places.end() ? nullptr : &*next;
  }

  // ---- From a return address outwards ----

  // C++ called Java here. Its JavaCallWrapper says where Java had called C++ before that, if it had.
  Step leave_call_stub(Return& at) const {
    const VmTables& tables = code_.vm().tables;
    const Address wrapper = word(at.fp - call_wrapper_below);
    const Address anchor = wrapper + tables.offset("JavaCallWrapper::_anchor");
    const auto field = [&](std::string_view name) { return word(anchor + tables.offset(name)); };
    if (at.fp < at.sp || wrapper <= at.fp || !stack_.contains(anchor + 3 * slot)) return Step::broken;
    const Address sp = field("JavaFrameAnchor::_last_Java_sp"), pc = field("JavaFrameAnchor::_last_Java_pc");
    if (sp == 0) return Step::root;
    at = {pc != 0 ? pc : word(sp - slot), sp, field("JavaFrameAnchor::_last_Java_fp")};
    return Step::next;
  }

  Step step(Return& at) {
    if (at.pc == code_.call_stub_return()) return leave_call_stub(at);
    if (code_.is_interpreter(at.pc)) {
      if (at.fp < at.sp || !interpreted_frame_at(at.fp)) at.fp = find_interpreted_frame(at.sp);
      const std::optional<SampledFrame> frame = interpreted_frame_at(at.fp);
      if (!frame) return Step::broken;
      result_.frames.push_back(*frame);
      at = caller_of_interpreted(at.fp);
      return Step::next;
    }
    const Blob* blob = code_.blob_at(at.pc);
    if (!blob) return Step::broken;
    uint32_t frame_words = 0;
    if (blob->kind == BlobKind::nmethod) {
      const Nmethod& nmethod = code_.nmethod_of(*blob);
      if (!nmethod.header().code.contains(at.pc)) return Step::broken;
      const PcDesc* call = nmethod.pc_desc_at(at.pc);
      add_compiled(nmethod, call ? call : place_of_instruction(nmethod, at.pc - 1));
      frame_words = nmethod.header().frame_words;
    } else {
      frame_words = code_.frame_words(*blob);
    }
    const Address saved_fp = frame_words == 0 ? at.fp : at.sp + frame_words * slot - 2 * slot;
    at = return_at(saved_fp + slot, word(saved_fp));
    return Step::next;
  }

  // Adds the frames from here on, if they reach the root or the end of a copy that was too short. Else adds none.
  bool follow(Return at) {
    const size_t known = result_.frames.size();
    Step last = Step::next;
    try {
      for (Address below = 0; last == Step::next && at.sp > below && stack_.contains(at.sp - slot);) {
        below = at.sp;
        last = step(at);
      }
    } catch (const Fault&) {
      last = Step::broken;
    }
    result_.reaches_root = last == Step::root;
    const bool is_too_deep = is_cut_off(at.sp + longest_frame_search) && at.sp - stack_.begin < uint64_t{1} << 30 &&
                             result_.frames.size() >= known + frames_that_convince;
    if (result_.reaches_root || is_too_deep) return result_.has_java = true;
    if (result_.frames.size() > longest_broken_.size()) longest_broken_ = result_.frames;
    result_.frames.resize(known);
    return false;
  }

  // For a start that is certain: its frames are right even if the root is not found, as under a virtual thread.
  void keep_what_was_found() {
    if (longest_broken_.size() > result_.frames.size()) result_.frames = std::move(longest_broken_);
  }

  // ---- The first frame ----

  // Whether a call ends here that may lead to `callee`, which is in a stub or in native code.
  bool follows_call_to(Address pc, Address callee) const {
    constexpr uint8_t direct_call = 0xe8, indirect_call = 0xff, first_register = 0xd0, last_register = 0xd7;
    if (!code_.contains(pc) || !code_.blob_at(pc)) return false;
    if (reader_.u8(pc - 2) == indirect_call && reader_.u8(pc - 1) >= first_register &&
        reader_.u8(pc - 1) <= last_register)
      return true;
    const Address target = pc + static_cast<uint64_t>(int64_t{reader_.s32(pc - 4)});
    if (reader_.u8(pc - 5) != direct_call) return false;
    const Blob* blob = code_.blob_at(target);
    return !code_.contains(target) || (blob && blob->kind != BlobKind::nmethod && code_.contains(callee));
  }

  bool search(Address from, Address to, const auto& may_be_return) {
    size_t guesses = 0;
    for (Address at = from; at < to && stack_.contains(at) && guesses < most_guesses; at += slot) {
      if (!may_be_return(word(at))) continue;
      ++guesses;
      result_.has_java = true;
      if (follow(return_at(at, sample_.rbp)) || follow(return_at(at, word(at - slot)))) return true;
    }
    return false;
  }

  bool search_for_any_call() {
    return search(sample_.rsp, sample_.rsp + longest_frame_search, [&](Address pc) {
      const Blob* blob = code_.contains(pc) ? code_.blob_at(pc) : nullptr;
      if (!blob || !blob->nmethod) return code_.is_interpreter(pc) || pc == code_.call_stub_return();
      return code_.nmethod_of(*blob).pc_desc_at(pc) != nullptr;
    });
  }

  // While arguments are moved about, r13 keeps the caller's rsp, and the return address may be in rax.
  bool follow_from_entry() {
    if (sample_.r13 < sample_.rsp || !stack_.contains(sample_.r13)) return false;
    return follow({word(sample_.rsp), sample_.r13, sample_.rbp}) || follow({sample_.rax, sample_.r13, sample_.rbp});
  }

  void begin_in_compiled_code(const Nmethod& nmethod) {
    const NmethodHeader& header = nmethod.header();
    const Address pc = sample_.rip, entry = header.verified_entry;
    add_compiled(nmethod, pc < entry ? nullptr : place_of_instruction(nmethod, pc));
    const FrameState state = frame_state(nmethod.code(), static_cast<size_t>(entry - header.code.begin),
                                         static_cast<size_t>(pc - header.code.begin), header.frame_words);
    const Address address = sample_.rsp + state.return_word * slot;
    if (follow(return_at(address, state.rbp_is_saved ? word(address - slot) : sample_.rbp))) return;
    std::vector<SampledFrame> likeliest = std::move(longest_broken_);
    // Slow paths push a few registers, and a loop that is entered from the interpreter has a prologue of its own.
    const auto is_code = [&](Address word) { return code_.contains(word); };
    if (search(address + slot, address + 4 * slot, is_code) || search(sample_.rsp, sample_.rsp + 2 * slot, is_code))
      return;
    longest_broken_ = std::move(likeliest);
    keep_what_was_found();
  }

  void begin_in_interpreter() {
    const Address fp = sample_.rbp;
    const auto begin_with = [&](const std::optional<SampledFrame>& frame) {
      result_.frames.assign(frame ? 1 : 0, frame.value_or(SampledFrame{}));
      return frame.has_value();
    };
    const std::optional<SampledFrame> running = interpreted(word(fp - method_below), sample_.r13);
    if (begin_with(running) && running->bci) {
      if (!follow(caller_of_interpreted(fp))) keep_what_was_found();
      return;
    }
    // r13 is no bytecode pointer, so a frame is being built, with the method in rbx, or removed, or C++ is being
    // called.
    if (begin_with(interpreted(sample_.rbx, 0))) {
      const bool is_half_built = fp >= sample_.rsp && fp - sample_.rsp <= bcp_below_;
      if (is_half_built && (follow(caller_of_interpreted(fp)) || follow({word(fp + slot), sample_.r13, word(fp)})))
        return;
      if (!is_half_built && follow_from_entry()) return;
    }
    if (begin_with(std::nullopt); follow({sample_.r13, sample_.rbx, fp})) return;
    if (begin_with(interpreted_frame_at(fp)) && follow(caller_of_interpreted(fp))) return;
    result_.frames.clear();
    search_for_any_call();
  }

  void begin_in_stub() {
    const Blob* blob = code_.blob_at(sample_.rip);
    const BlobKind kind = blob ? blob->kind : BlobKind::other;
    if (kind == BlobKind::dispatch_stubs || kind == BlobKind::cache_buffer) {
      if (!follow(return_at(sample_.rsp, sample_.rbp))) keep_what_was_found();
      return;
    }
    if (kind == BlobKind::adapter && (follow_from_entry() || search_for_any_call())) return;
    const auto calls_stub = [&](Address pc) { return follows_call_to(pc, sample_.rip); };
    // Most stubs begin with `enter`, and what lies between rsp and their frame pointer may be left over.
    const Address framed = sample_.rbp + slot;
    if (search(sample_.rsp, sample_.rsp + slot, calls_stub) || search(framed, framed + slot, calls_stub)) return;
    if (search(sample_.rsp, sample_.rsp + longest_frame_search, calls_stub)) return;
    begin_in_native_code();  // C++ calls stubs too, as to flush the instruction cache
    if (result_.has_java && result_.frames.empty()) search_for_any_call();
  }

  // libjvm.so keeps frame pointers, which lead past what is left over in its frames. Other libraries may not.
  void begin_in_native_code() {
    const auto calls_native = [&](Address pc) { return follows_call_to(pc, sample_.rip); };
    if (search(sample_.rsp, sample_.rsp + slot, calls_native)) return;
    Address outermost = sample_.rsp;
    for (Address fp = sample_.rbp; fp >= outermost && stack_.contains(fp + slot); fp = word(fp)) {
      if (code_.contains(word(fp + slot))) {
        if (search(fp + slot, fp + 2 * slot, calls_native)) return;
        break;
      }
      result_.native_callers.push_back(word(fp + slot));
      outermost = fp + slot;
    }
    if (!search(outermost, stack_.end, calls_native)) search(sample_.rsp, outermost, calls_native);
  }

  LiveCode& code_;
  Reader& reader_;
  const RawSample& sample_;
  const LeafDetail detail_;
  const AddressRange stack_;
  const uint64_t bcp_below_;
  UnwoundStack result_;
  std::vector<SampledFrame> longest_broken_;
};

}  // namespace

UnwoundStack unwind(LiveCode& code, const RawSample& sample, LeafDetail detail) {
  return Unwinder{code, sample, detail}.run();
}

}  // namespace mda::hotspot
