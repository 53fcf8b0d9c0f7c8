// The half of the C API that a VM runs on: building profiles, counting, deciding and saving.
#include <fmt/core.h>
#include <mda/layout/builder.h>
#include <mda/profile/c/objects.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/tiering/policies.h>

#include <numeric>

using namespace mda;
using namespace mda::c_api;

namespace {

static_assert(MDA_BIT == static_cast<int>(Kind::bit) && MDA_SWITCH == static_cast<int>(Kind::multi_branch) &&
              MDA_PARAMETERS == static_cast<int>(Kind::parameters_type));

std::vector<uint32_t> first_numbers(uint64_t count) {
  if (count > max_mdo_size) throw UsageError("the profile would be too large");
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<uint8_t> build_mdo(const Layout& layout, const mda_method& method) {
  MdoBuilder builder{layout};
  if (method.bytecode != nullptr) {
    builder.plan({method.bytecode, method.bytecode_size}, method.parameter_slots);
  } else {
    std::vector<RecordSite> sites;
    for (const mda_site& site : std::span{method.sites, method.site_count}) {
      sites.push_back({site.bci, Kind{saturate<uint8_t>(site.kind)}});
      if (site.kind == MDA_SWITCH) sites.back().targets = first_numbers(uint64_t{site.cases} + 1);
    }
    builder.plan(sites, method.parameter_slots);
  }
  TypePlan types{.parameter_slots = first_numbers(method.typed_parameters)};
  for (const mda_typed_call& call : std::span{method.typed_calls, method.typed_call_count})
    types.calls.push_back({call.bci, first_numbers(call.arguments), call.result != 0});
  builder.add_types(std::move(types));
  return builder.build();
}

SharedMethodData::Site site_at(const mda_profile* profile, int32_t site) {
  return item_at(profile->sites, site, "sites");
}

tiering::Trigger trigger_of(uint32_t trigger) {
  if (trigger > MDA_LOOP) throw UsageError("a trigger is MDA_CALL or MDA_LOOP");
  return trigger == MDA_CALL ? tiering::Trigger::call : tiering::Trigger::loop;
}

}  // namespace

mda_profile::mda_profile(mda_vm& owner, Method description, std::vector<uint8_t> bytes, size_t code_size)
    : vm(owner),
      method(std::move(description)),
      bytecode_size(saturate<uint32_t>(code_size)),
      memory(std::move(bytes)),
      mdo(memory, vm.layout) {
  for_each_site(MethodData{memory, vm.layout}, [&](const Record& record, uint32_t bci) {
    sites.push_back(SharedMethodData::Site::of(record));
    bcis.push_back(bci);
  });
}

Method mda_profile::copy() const {
  Method whole = method;
  const MethodData counts = mdo.copy_to(whole.mdo);
  whole.invocations = counts.invocations();
  whole.backedges = counts.backedges();
  whole.level = level;
  whole.barred_from_optimizer = barred;
  return whole;
}

mda_vm* mda_vm_new(const char* name, const char* policy, const char* const* settings, size_t setting_count) {
  return guarded([&] {
    auto vm = std::make_unique<mda_vm>();
    vm->name = name;
    vm->layout = hotspot17_layout();
    vm->layout.counter_size = 8;
    tiering::Thresholds thresholds;
    for (const std::string_view setting : std::span{settings, setting_count}) {
      if (const std::optional<uint8_t> width = tiering::parse_profile_width(setting))
        vm->layout.type_profile_width = *width;
      else
        thresholds.set(setting);
    }
    vm->policy = tiering::make_policy(policy, thresholds);
    return vm.release();
  });
}

void mda_vm_free(mda_vm* vm) { delete vm; }

int mda_vm_name_class(mda_vm* vm, uint64_t klass, const char* name) {
  return guarded([&] {
    if (klass == 0) throw UsageError("0 is no class");
    const std::lock_guard lock{vm->mutex};
    vm->classes[klass] = name;
  });
}

int mda_vm_remap_classes(mda_vm* vm, uint64_t (*new_id)(uint64_t, void*), void* context) {
  return guarded([&] {
    const std::lock_guard lock{vm->mutex};
    const auto remap = [&](uint64_t klass) { return new_id(klass, context); };
    for (mda_profile& profile : vm->profiles)
      profile.mdo.update([&](MethodDataWriter& mdo) { mdo.remap_classes(remap); });
    for (auto& [old_id, name] : std::exchange(vm->classes, {}))
      if (const uint64_t klass = remap(old_id)) vm->classes[klass] = std::move(name);
  });
}

mda_profile* mda_profile_new(mda_vm* vm, const mda_method* method) {
  return guarded([&] {
    if (method->class_name == nullptr || method->name == nullptr)
      throw UsageError("a method needs a class name and a name");
    Method description;
    description.class_name = method->class_name;
    description.name = method->name;
    if (method->descriptor != nullptr) description.descriptor = method->descriptor;
    std::vector<uint8_t> memory = build_mdo(vm->layout, *method);
    if (method->bytecode != nullptr)
      description.bytecode.assign(method->bytecode, method->bytecode + method->bytecode_size);

    const std::lock_guard lock{vm->mutex};
    const auto place =
        vm->profiles.emplace(vm->profiles.end(), *vm, std::move(description), std::move(memory), method->bytecode_size);
    place->place = place;
    return &*place;
  });
}

void mda_profile_free(mda_profile* profile) {
  if (profile == nullptr) return;
  mda_vm& vm = profile->vm;
  const std::lock_guard lock{vm.mutex};
  vm.profiles.erase(profile->place);
}

int32_t mda_find_site(const mda_profile* profile, uint32_t bci) {
  return guarded([&] { return index_of_bci(profile->bcis, bci); });
}

int mda_count(mda_profile* profile, int32_t site, uint32_t way, uint64_t times) {
  return guarded([&] {
    const SharedMethodData::Site found = site_at(profile, site);
    profile->mdo.add(found, cell_of_way(found.kind, found.cells, way), times);
  });
}

int mda_count_receiver(mda_profile* profile, int32_t site, uint64_t klass) {
  return guarded([&] {
    const SharedMethodData::Site found = site_at(profile, site);
    klass == 0 && has_receivers(found.kind) ? profile->mdo.note_null(found) : profile->mdo.count_receiver(found, klass);
  });
}

int mda_count_failed_check(mda_profile* profile, int32_t site) {
  return guarded([&] {
    const SharedMethodData::Site found = site_at(profile, site);
    if (found.kind != Kind::type_check) throw UsageError("only a type check can fail");
    profile->mdo.count_failed_check(found);
  });
}

int mda_note_type(mda_profile* profile, int32_t site, uint32_t index, uint64_t klass) {
  return guarded([&] { profile->mdo.note_type(site_at(profile, site), index, klass); });
}

int mda_count_trigger(mda_profile* profile, uint32_t trigger) {
  return guarded([&]() -> int {
    const uint64_t period = profile->vm.policy->notification_period(profile->level, trigger_of(trigger));
    const uint64_t count = trigger == MDA_CALL ? profile->mdo.count_invocations() : profile->mdo.count_backedges();
    return period != 0 && (count & (period - 1)) == 0;
  });
}

int mda_decay(mda_profile* profile, double factor) {
  return guarded([&] { profile->mdo.update([&](MethodDataWriter& mdo) { mdo.decay(factor); }); });
}

int mda_reset(mda_profile* profile, int keep_traps) {
  return guarded([&] {
    profile->mdo.update(keep_traps != 0 ? &MethodDataWriter::reset_counts : &MethodDataWriter::reset);
    if (keep_traps == 0) profile->barred = false;
  });
}

int mda_decide(const mda_profile* profile, uint32_t trigger, uint32_t queue_length, uint32_t compiler_threads,
               mda_decision* decision) {
  return guarded([&] {
    thread_local std::vector<uint8_t> storage;
    const MethodData mdo = profile->mdo.copy_to(storage);
    const tiering::Decision answer = profile->vm.policy->decide({.profile = &mdo,
                                                                 .level = profile->level,
                                                                 .invocations = mdo.invocations().value_or(0),
                                                                 .backedges = mdo.backedges().value_or(0),
                                                                 .bytecode_size = profile->bytecode_size,
                                                                 .barred = profile->barred,
                                                                 .optimizer_queue = {queue_length, compiler_threads}},
                                                                trigger_of(trigger));
    *decision = {answer.level, name(answer.why).data()};  // a whole string literal
  });
}

int mda_set_level(mda_profile* profile, uint32_t level, uint32_t ir_size) {
  return guarded([&] {
    if (level > tiering::optimized) throw UsageError("a level is from 0 to 4");
    if (ir_size != 0) profile->mdo.update([&](MethodDataWriter& mdo) { mdo.set_compiled_ir_size(ir_size); });
    profile->level = level;
  });
}

int mda_trap(mda_profile* profile, uint32_t bci, const char* reason, mda_profile* root) {
  return guarded([&]() -> int {
    const DeoptReason known = reason_named(reason);
    if (known == DeoptReason::none) throw UsageError("a trap needs a reason");
    if (bci > UINT16_MAX) throw UsageError(fmt::format("bci {} is beyond any method", bci));
    if (root == nullptr) root = profile;
    // Below level 4, the trap is from a frame that still runs code which was dropped.
    const tiering::Trap trap{.bci = bci,
                             .reason = known,
                             .action = tiering::usual_action(known),
                             .code_is_valid = root->level == tiering::optimized};
    const tiering::TrapDecision decision = tiering::handle_trap(*root->vm.policy, profile->mdo, root->mdo, trap);
    if (decision.bar) root->barred = true;
    return decision.invalidate;
  });
}

int mda_vm_write_snapshot(const mda_vm* vm, const char* path) {
  return guarded([&] {
    Snapshot snapshot;
    snapshot.vm.name = vm->name;
    snapshot.taken_ms = unix_time_ms();
    snapshot.layout = vm->layout;
    snapshot.flags = vm->policy->flags();
    snapshot.policy = vm->policy->name();
    {
      const std::lock_guard lock{vm->mutex};
      snapshot.classes = vm->classes;
      for (const mda_profile& profile : vm->profiles) snapshot.methods.push_back(profile.copy());
    }
    write_snapshot(snapshot, path);
  });
}
