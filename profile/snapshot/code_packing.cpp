// Converts between compiled code, health and activity, and their tables in snapshot.fbs.
// Each part is made in a statement of its own, so that every compiler writes the same file.
#include <mda/profile/snapshot/code_packing.h>
#include <mda/profile/snapshot/event_packing.h>
#include <snapshot_generated.h>

namespace mda {
namespace {

using flatbuffers::FlatBufferBuilder;

auto pack_compilation(FlatBufferBuilder& out, const CompiledMethod& code) {
  const auto scopes = pack_structs(out, code.scopes, [](const InlinedScope& scope) {
    return schema::InlinedScope{scope.method, scope.caller, scope.bci};
  });
  const auto calls = pack_structs(out, code.calls, [](const CompiledCall& call) {
    return schema::CompiledCall{call.scope,
                                call.bci,
                                call.target ? *call.target + 1 : 0,
                                call.figure,
                                static_cast<uint8_t>(call.dispatch),
                                call.linked,
                                static_cast<uint8_t>(call.why),
                                static_cast<uint8_t>(call.limit ? *call.limit + 1 : 0)};
  });
  const auto traps = pack_structs(out, code.traps, [](const CompiledTrap& trap) {
    return schema::CompiledTrap{trap.scope, trap.bci, static_cast<uint8_t>(trap.reason),
                                static_cast<uint8_t>(trap.action)};
  });
  return schema::CreateCompiledMethod(out, code.id, code.method, code.level, code.osr_bci, code.in_use, code.address,
                                      code.size, scopes, calls, traps);
}

CompiledMethod unpack_compilation(Unpacker& in, const schema::CompiledMethod& from,
                                  std::span<const DeoptReason> reasons) {
  const auto scope = [](const schema::InlinedScope* each) {
    return InlinedScope{each->method(), each->caller(), each->bci()};
  };
  const auto call = [](const schema::CompiledCall* each) {
    return CompiledCall{each->scope(),
                        each->bci(),
                        each->target() != 0 ? std::optional{each->target() - 1} : std::nullopt,
                        static_cast<Dispatch>(each->dispatch()),
                        each->linked(),
                        static_cast<CallReason>(each->why()),
                        each->limit() != 0 ? std::optional{static_cast<uint8_t>(each->limit() - 1)} : std::nullopt,
                        each->figure()};
  };
  const auto trap = [&](const schema::CompiledTrap* each) {
    return CompiledTrap{each->scope(), each->bci(),
                        each->reason() < reasons.size() ? reasons[each->reason()] : DeoptReason::none,
                        static_cast<tiering::TrapAction>(each->action())};
  };
  return {from.id(),
          from.method(),
          from.level(),
          from.osr_bci(),
          from.in_use(),
          from.address(),
          from.size(),
          in.list(from.scopes(), scope),
          in.list(from.calls(), call),
          in.list(from.traps(), trap)};
}

}  // namespace

flatbuffers::Offset<schema::CompiledCode> pack_code(FlatBufferBuilder& out, const CompiledCode& code) {
  const auto methods = pack_tables(out, code.methods, [&](const CodeMethod& method) {
    const auto class_name = out.CreateString(method.class_name);
    const auto name = out.CreateString(method.name);
    const auto descriptor = out.CreateString(method.descriptor);
    return schema::CreateCodeMethod(out, class_name, name, descriptor, pack_maybe(out, method.loader), method.is_jdk,
                                    method.bytecode_size);
  });
  const auto compilations =
      pack_tables(out, code.compilations, [&](const CompiledMethod& each) { return pack_compilation(out, each); });
  const auto limits = pack_tables(out, code.limits, [&](const InlineLimit& limit) {
    const auto flag = out.CreateString(limit.flag);
    return schema::CreateInlineLimit(out, flag, out.CreateString(limit.quantity), limit.value);
  });
  const auto reasons = out.CreateVectorOfStrings(every_reason_name());
  const auto events = pack_events(out, {.compiler = code.recent_events, .allocations = {}, .specializations = {}});
  return schema::CreateCompiledCode(out, methods, compilations, limits, reasons, code.from_compiler, code.lists_calls,
                                    events);
}

CompiledCode unpack_code(Unpacker& in, const schema::CompiledCode& from) {
  const auto method = [&](const schema::CodeMethod* each) {
    return CodeMethod{{in.text(each->class_name()), in.text(each->name()), in.text(each->descriptor())},
                      in.maybe_text(each->loader()),
                      each->is_jdk(),
                      each->bytecode_size()};
  };
  const auto limit = [&](const schema::InlineLimit* each) {
    return InlineLimit{in.text(each->flag()), in.text(each->quantity()), each->value()};
  };
  const std::vector<DeoptReason> reasons = in.list(from.trap_reasons(), [&](const flatbuffers::String* name) {
    return parse_deopt_reason(in.text(name)).value_or(DeoptReason::none);
  });
  return {in.list(from.methods(), method),
          in.list(from.compilations(), [&](auto* each) { return unpack_compilation(in, *each, reasons); }),
          in.list(from.limits(), limit),
          from.from_compiler(),
          from.lists_calls(),
          unpack_events(in, from.recent_events()).compiler.value_or(CompilerEvents{})};
}

flatbuffers::Offset<schema::JitHealth> pack_health(FlatBufferBuilder& out, const JitHealth& health) {
  return schema::CreateJitHealth(out, health.compiler_enabled, health.code_cache_used, health.code_cache_reserved,
                                 health.code_cache_fills, health.queued, health.compilations, health.deoptimizations,
                                 health.warm);
}

JitHealth unpack_health(const schema::JitHealth& from) {
  return {from.compiler_enabled(), from.code_cache_used(), from.code_cache_reserved(), from.code_cache_fills(),
          from.queued(),           from.compilations(),    from.deoptimizations(),     from.warm()};
}

flatbuffers::Offset<schema::Activity> pack_activity(FlatBufferBuilder& out, const Activity& activity) {
  const auto stacks = pack_tables(out, activity.stacks, [&](const SeenStack& stack) {
    const auto call = [](const SeenCall& each) { return schema::SeenCall{each.compile_id, each.call}; };
    return schema::CreateSeenStack(out, pack_structs(out, stack.calls, call), stack.times);
  });
  const auto super_caches = pack_tables(out, activity.super_caches, [&](const SuperCacheFlips& flips) {
    const auto class_name = out.CreateString(flips.class_name);
    return schema::CreateSuperCacheFlips(out, class_name, out.CreateVectorOfStrings(flips.interfaces),
                                         flips.per_second);
  });
  return schema::CreateActivity(out, activity.interval_ms, activity.compilations, activity.deoptimizations,
                                activity.code_cache_fills, activity.first_new_id, activity.first_new_event_ns,
                                activity.glances, stacks, super_caches);
}

Activity unpack_activity(Unpacker& in, const schema::Activity& from) {
  const auto stack = [&](const schema::SeenStack* each) {
    const auto call = [](const schema::SeenCall* seen) { return SeenCall{seen->compile_id(), seen->call()}; };
    return SeenStack{in.list(each->calls(), call), each->times()};
  };
  const auto flips = [&](const schema::SuperCacheFlips* each) {
    return SuperCacheFlips{in.text(each->class_name()), in.texts(each->interfaces()), each->per_second()};
  };
  return {from.interval_ms(),      from.compilations(),           from.deoptimizations(),
          from.code_cache_fills(), from.first_new_id(),           from.first_new_event_ns(),
          from.glances(),          in.list(from.stacks(), stack), in.list(from.super_caches(), flips)};
}

flatbuffers::Offset<schema::RecentCounts> pack_recent(FlatBufferBuilder& out, const RecentCounts& recent) {
  const auto site = [](const RecentSite& each) { return schema::RecentSite{each.count, each.bci}; };
  return schema::CreateRecentCounts(out, recent.invocations, recent.backedges, recent.traps, recent.decompiles,
                                    pack_structs(out, recent.sites, site));
}

RecentCounts unpack_recent(Unpacker& in, const schema::RecentCounts& from) {
  const auto site = [](const schema::RecentSite* each) { return RecentSite{each->bci(), each->count()}; };
  return {from.invocations(), from.backedges(), from.traps(), from.decompiles(), in.list(from.sites(), site)};
}

}  // namespace mda
