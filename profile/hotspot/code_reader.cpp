// Decodes each nmethod, names its methods, and only then checks that it is still there: what passes was alive, and
// kept its classes alive, all the while.
#include <fmt/core.h>
#include <mda/profile/hotspot/code_reader.h>
#include <mda/profile/hotspot/method_code.h>
#include <mda/profile/hotspot/x64_calls.h>
#include <mda/profile/support/log.h>

#include <algorithm>
#include <numeric>

namespace mda::hotspot {
namespace {

constexpr uint32_t no_number = UINT32_MAX;
constexpr uint32_t max_inlining_depth = 512;  // MaxForceInlineLevel is 100
constexpr uint32_t trap_action_bits = 3;

// Builds a compilation's tree from the chains of scopes that its PcDescs lead to.
class ScopeTree {
 public:
  struct Place {
    uint32_t scope = no_number, bci = 0;
  };

  void start(const Nmethod& code, uint32_t root_method) {
    code_ = &code;
    places_.assign(code.scope_bytes(), {});
    scopes_.assign(1, {root_method});
    links_.assign(1, {code.header().method});
  }

  Place place_of(uint32_t number, const auto& number_method, uint32_t depth = 0) {
    if (places_[number].scope != no_number) return places_[number];
    const Scope scope = code_->scope(number);
    if (depth > max_inlining_depth || (scope.caller == 0 && scope.method != code_->header().method))
      throw Fault("scope of this compiled method", code_->header().start);
    const uint32_t index =
        scope.caller == 0 ? 0 : child(place_of(scope.caller, number_method, depth + 1), scope.method, number_method);
    return places_[number] = {index, static_cast<uint32_t>(std::max(scope.bci, 0))};
  }

  const std::vector<InlinedScope>& scopes() const { return scopes_; }

 private:
  struct Links {
    Address method;
    uint32_t depth = 0, last_child = no_number, sibling = no_number;
  };

  uint32_t child(Place caller, Address method, const auto& number_method) {
    for (uint32_t each = links_[caller.scope].last_child; each != no_number; each = links_[each].sibling)
      if (scopes_[each].bci == caller.bci && links_[each].method == method) return each;
    const auto index = static_cast<uint32_t>(scopes_.size());
    const uint32_t depth = links_[caller.scope].depth + 1;
    if (depth > max_inlining_depth) throw Fault("scope of this compiled method", code_->header().start);
    scopes_.push_back({number_method(method), caller.scope, caller.bci});
    links_.push_back({method, depth, no_number, std::exchange(links_[caller.scope].last_child, index)});
    return index;
  }

  const Nmethod* code_ = nullptr;
  std::vector<Place> places_;  // by the nmethod's own number for a scope
  std::vector<InlinedScope> scopes_;
  std::vector<Links> links_;  // for each scope
};

class CodeReader {
 public:
  CodeReader(const Metadata& metadata, const CodeLayout& layout, const CodeCache& cache, const Layout& of_profiles)
      : metadata_(metadata), cache_(cache), nmethod_(layout) {
    code_.from_compiler = false;
    code_.lists_calls = layout.is_x86_64;
    for (uint32_t number = 0; number < of_profiles.trap_reasons.size(); ++number)
      reasons_.push_back(numbered_reason(of_profiles, number).value_or(DeoptReason::none));
    const std::vector<NmethodHeader>& headers = cache_.nmethods();
    numbers_.reserve(2 * headers.size());
    decoded_.resize(headers.size());
    for (size_t i = 0; i < headers.size(); ++i) {
      try {
        decode(headers[i], decoded_[i]);
      } catch (const Fault& fault) {
        MDA_LOG(skip, "compilation {}: {}", headers[i].id, fault.what());
        decoded_[i].is_sound = false;
      }
    }
  }

  CodePlaces finish(const Walked& walked, Snapshot& snapshot) {
    const std::vector<NmethodHeader>& headers = cache_.nmethods();
    name_methods(walked, snapshot);
    const std::vector<uint8_t> alive = cache_.survivors();
    size_t undecodable = 0;
    for (size_t i = 0; i < headers.size(); ++i) {
      decoded_[i].is_sound = decoded_[i].is_sound && has_names(decoded_[i].code);
      undecodable += alive[i] != 0 && !decoded_[i].is_sound;
      decoded_[i].is_sound &= alive[i] != 0;
    }
    // A race spoils one now and then, while a wrong offset spoils a large share of them.
    if (undecodable > 2 && undecodable * 10 > headers.size())
      throw UnknownLayout(fmt::format("{} of {} compiled methods do not decode", undecodable, headers.size()));
    collect(snapshot);
    MDA_LOG(read, "{} compilations, with {} calls", code_.compilations.size(), places_.return_sites.size());
    snapshot.code = std::move(code_);
    return std::move(places_);
  }

 private:
  struct RawCall {
    CompiledCall call;
    CallState state;
    Address return_address;
  };
  struct Decoded {
    CompiledMethod code;
    size_t first_call = 0, end_call = 0;  // in calls_
    bool is_sound = true;
  };

  uint32_t method_number(Address method) {
    const auto [entry, is_new] = numbers_.try_emplace(method, static_cast<uint32_t>(places_.methods.size()));
    if (is_new) places_.methods.push_back(method);
    return entry->second;
  }

  ScopeTree::Place place_of(const PcDesc& pc) {
    return tree_.place_of(pc.scope, [&](Address method) { return method_number(method); });
  }

  void decode(const NmethodHeader& header, Decoded& out) {
    const bool in_use = header.state == NmethodHeader::State::in_use;
    out.code = {header.id,
                method_number(header.method),
                header.level,
                header.osr_bci,
                in_use,
                header.code.begin,
                static_cast<uint32_t>(header.code.size())};
    if (!in_use || header.level == 0) return;
    nmethod_.load(metadata_.reader, header);
    tree_.start(nmethod_, out.code.method);
    for (const PcDesc& pc : nmethod_.pc_descs()) place_of(pc);
    out.code.scopes = tree_.scopes();

    out.first_call = calls_.size();
    Address last_call_end = header.code.begin;
    for (const Relocation& relocation : nmethod_.calls()) {
      const bool is_java = relocation.type != Relocation::runtime_call;
      if (!is_java && header.level != tiering::optimized) continue;
      const std::optional<MachineCall> call = call_at(nmethod_, relocation);
      const PcDesc* pc = call ? nmethod_.pc_desc_at(call->return_address) : nullptr;
      if (is_java && !pc) throw Fault("call", relocation.address);
      if (!call || !pc) continue;
      if (is_java)
        add_call(place_of(*pc), state_of_call(nmethod_, cache_, relocation, *call), call->return_address);
      else if (const Blob* blob = cache_.blob_at(call->destination); blob && blob->kind == BlobKind::uncommon_trap)
        out.code.traps.push_back(trap_at(place_of(*pc), trap_request(nmethod_, last_call_end, relocation.address)));
      last_call_end = call->return_address;
    }
    out.end_call = calls_.size();

    // Unrolled loops repeat their traps.
    std::ranges::sort(out.code.traps, {},
                      [](auto& trap) { return std::tie(trap.scope, trap.bci, trap.reason, trap.action); });
    out.code.traps.erase(std::unique(out.code.traps.begin(), out.code.traps.end()), out.code.traps.end());
  }

  void add_call(ScopeTree::Place place, CallState state, Address return_address) {
    CompiledCall call{.scope = place.scope, .bci = place.bci, .dispatch = state.dispatch, .linked = state.linked};
    try {
      if (state.method_holder != 0) state.method = metadata_.reader.word(state.method_holder);
      // What an optimized call that has not run would reach is needed to say why it is a call.
      if (!state.linked && state.dispatch == Dispatch::direct && nmethod_.header().level == tiering::optimized)
        state.method = linked_method(metadata_, places_.methods[tree_.scopes()[place.scope].method], place.bci);
    } catch (const Fault&) {
      state.method = 0;
    }
    if (state.nmethod) state.method = cache_.nmethods()[*state.nmethod].method;
    if (state.method != 0) call.target = method_number(state.method);
    calls_.push_back({call, state, return_address});
  }

  CompiledTrap trap_at(ScopeTree::Place place, std::optional<int32_t> request) const {
    using tiering::TrapAction;
    if (!request) return {place.scope, place.bci};
    if (*request >= 0) return {place.scope, place.bci, DeoptReason::unloaded, TrapAction::reinterpret};
    const auto bits = static_cast<uint32_t>(~*request);
    const uint32_t reason = bits >> trap_action_bits;
    const auto action = static_cast<TrapAction>(bits % (1u << trap_action_bits));
    if (reason >= reasons_.size() || reasons_[reason] == DeoptReason::none || action > TrapAction::make_not_compilable)
      return {place.scope, place.bci};
    return {place.scope, place.bci, reasons_[reason], action};
  }

  // A method that cannot be read keeps an empty name.
  void name_methods(const Walked& walked, const Snapshot& snapshot) {
    const std::vector<Address>& addresses = places_.methods;
    code_.methods.resize(addresses.size());
    places_.profiles.resize(addresses.size());
    for (size_t i = 0; i < walked.methods.size(); ++i)
      if (const auto number = numbers_.find(walked.methods[i]); number != numbers_.end())
        places_.profiles[number->second] = &snapshot.methods[i];
    std::vector<size_t> unprofiled;
    for (size_t i = 0; i < addresses.size(); ++i) {
      if (places_.profiles[i] == nullptr) {
        unprofiled.push_back(i);
        continue;
      }
      const Method& method = *places_.profiles[i];
      code_.methods[i] = {{method.class_name, method.name, method.descriptor},
                          method.loader,
                          method.is_jdk,
                          static_cast<uint32_t>(method.bytecode.size())};
    }
    std::ranges::sort(unprofiled, {}, [&](size_t i) { return addresses[i]; });  // so that one read serves many
    for (const size_t i : unprofiled) {
      try {
        code_.methods[i] = read_code_method(addresses[i], walked);
      } catch (const Fault&) {
        continue;
      }
    }
  }

  CodeMethod read_code_method(Address address, const Walked& walked) const {
    auto& [reader, at] = metadata_;
    CodeMethod method{metadata_.method_names(address)};
    const auto loader = walked.loader_names.find(reader.word(metadata_.holder_of(address) + at.klass.loader));
    if (loader != walked.loader_names.end()) method.loader = loader->second;
    method.is_jdk = is_jdk_class(method.loader, method.class_name);
    method.bytecode_size = reader.u16(reader.word(address + at.method.const_method) + at.const_method.code_size);
    return method;
  }

  bool has_name(uint32_t method) const { return !code_.methods[method].name.empty(); }
  bool has_names(const CompiledMethod& code) const {
    return has_name(code.method) && std::ranges::all_of(code.scopes, [&](auto& each) { return has_name(each.method); });
  }

  bool has_sound_target(const CompiledMethod& code, const RawCall& raw, uint32_t target) const {
    if (!has_name(target)) return false;
    if (raw.state.nmethod) return decoded_[*raw.state.nmethod].is_sound;
    if (raw.state.method_holder == 0) return true;
    // The inline cache's record may have been freed, and used again.
    const Method* caller = places_.profiles[code.scopes[raw.call.scope].method];
    const CodeMethod& callee = code_.methods[target];
    return caller && caller->reference_at(raw.call.bci).value_or("").ends_with("::" + callee.name + callee.descriptor);
  }

  // Copies of one call, as in an unrolled loop, become the one that has got furthest.
  void collect_calls(Decoded& from, uint32_t frame_words) {
    const std::span raw = std::span{calls_}.subspan(from.first_call, from.end_call - from.first_call);
    for (RawCall& each : raw)
      if (each.call.target && !has_sound_target(from.code, each, *each.call.target)) each.call.target.reset();
    const auto site = [](const CompiledCall& call) {
      return std::tuple{call.scope, call.bci, call.dispatch != Dispatch::direct};
    };
    std::ranges::sort(raw, {}, [&](const RawCall& each) {
      const CompiledCall& call = each.call;
      return std::tuple{site(call), !call.linked, call.dispatch != Dispatch::megamorphic,
                        call.target.value_or(no_number)};
    });
    std::vector<CompiledCall>& calls = from.code.calls;
    calls.reserve(raw.size());
    for (const auto& [call, state, return_address] : raw) {
      // A site with guards for two classes has a direct call for each.
      const bool is_copy =
          !calls.empty() && site(calls.back()) == site(call) &&
          (call.dispatch != Dispatch::direct || !call.target || !call.linked || call.target == calls.back().target);
      if (!is_copy) calls.push_back(call);
      places_.return_sites.push_back(
          {return_address, {from.code.id, static_cast<uint32_t>(calls.size() - 1)}, frame_words});
    }
  }

  void collect(Snapshot& snapshot) {
    const std::vector<NmethodHeader>& headers = cache_.nmethods();
    std::vector<size_t> order;
    places_.return_sites.reserve(calls_.size());
    for (size_t i = 0; i < headers.size(); ++i) {
      if (!decoded_[i].is_sound) continue;
      order.push_back(i);
      const auto first_site = std::ssize(places_.return_sites);
      collect_calls(decoded_[i], headers[i].frame_words);
      std::ranges::sort(places_.return_sites.begin() + first_site, places_.return_sites.end(), {},
                        &ReturnSite::address);
    }
    if (const uint64_t skipped = headers.size() - order.size() + cache_.unreadable_blocks())
      snapshot.skipped["compilations"] += skipped;

    std::ranges::sort(order, {}, [&](size_t i) { return headers[i].id; });
    code_.compilations.reserve(order.size());
    for (const size_t i : order) {
      code_.compilations.push_back(std::move(decoded_[i].code));
      places_.inlining_sizes.push_back(headers[i].inlining_size);
    }
  }

  const Metadata& metadata_;
  const CodeCache& cache_;

  std::vector<DeoptReason> reasons_;  // by the VM's number

  Nmethod nmethod_;
  ScopeTree tree_;
  std::unordered_map<Address, uint32_t> numbers_;  // of methods
  std::vector<Decoded> decoded_;                   // for each nmethod
  std::vector<RawCall> calls_;
  CompiledCode code_;
  CodePlaces places_;
};

}  // namespace

FinishCode decode_code(const Metadata& metadata, const CodeLayout& layout, const CodeCache& cache,
                       const Layout& of_profiles) {
  return [reader = std::make_shared<CodeReader>(metadata, layout, cache, of_profiles)](
             const Walked& walked, Snapshot& snapshot) { return reader->finish(walked, snapshot); };
}

}  // namespace mda::hotspot
