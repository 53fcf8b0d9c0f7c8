// The parts that reports share.
#include <mda/profile/report/common.h>
#include <mda/profile/report/health.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>

#include <algorithm>

namespace mda {

void write_source_fields(Json& json, const Snapshot& snapshot) {
  json.field("schema", json_schema);
  json.object("vm", [&] {
    json.field("name", snapshot.vm.name).field("version", snapshot.vm.version);
    json.field("word_size", snapshot.layout.word_size);
    json.field("byte_order", snapshot.layout.order == std::endian::big ? "big" : "little");
  });
  json.object("process", [&] {
    const ProcessInfo& process = snapshot.process;
    json.field("pid", process.pid).field("started_ms", process.started_ms).field("command", process.command);
  });
  json.field("taken_ms", snapshot.taken_ms);
  write_health_json(json, snapshot);
  json.array("notes", [&] {
    for (const std::string& note : snapshot.notes) json.value(note);
  });
  json.object("skipped", [&] {
    for (const auto& [what, count] : snapshot.skipped) json.field(what, count);
  });
}

void write_method_fields(Json& json, const Snapshot& snapshot, const Method& method) {
  const MethodData mdo = snapshot.data(method);
  write_name_fields(json, method);
  json.field("loader", method.loader).field("jdk", method.is_jdk).field("source_file", method.source_file);
  json.field("invocations", method.invocations).field("backedges", method.backedges);
  json.field("level", method.level).field("osr_level", method.osr_level).field("mature", snapshot.is_mature(method));
  json.field("trained", method.mdo_with_training.has_value());
  json.field("compiled_ir_size", mdo.compiled_ir_size()).field("decompiles", mdo.decompile_count());
  json.field("overflow_traps", mdo.overflow_trap_count()).field("overflow_recompiles", mdo.overflow_recompile_count());

  const std::vector<TrapCount> traps = trap_counts(mdo);
  const bool has_history = snapshot.layout.header.trap_history.has_value();
  const auto write_traps = [&](std::string_view key, bool held, bool osr, bool may_be_exceptions) {
    if (!held) return void(json.field(key, std::nullopt));
    json.object(key, [&] {
      for (const TrapCount& trap : traps)
        if (trap.osr == osr && trap.may_be_exceptions == may_be_exceptions) json.field(trap.reason, trap.count);
    });
  };
  write_traps("deopts", has_history, false, false);
  // HotSpot has room for a second history, but only a JVMCI compiler's code writes to it.
  const bool counts_osr = !snapshot.layout.history_has_exceptions || snapshot.flag("UseJVMCICompiler") == 1 ||
                          std::ranges::any_of(traps, &TrapCount::osr);
  write_traps("osr_deopts", has_history && snapshot.layout.has_osr_history && counts_osr, true, false);
  write_traps("deopts_or_exceptions", has_history, false, true);
  json.array("at_least", [&] {
    for (const TrapCount& trap : traps)
      if (trap.at_least) json.value(trap.reason);
    if (mdo.invocations_overflowed()) json.value("invocations");
    if (mdo.backedges_overflowed()) json.value("backedges");
  });
}

void write_notes(Output& out, const Snapshot& snapshot) {
  for (const std::string& note : snapshot.notes) out.paragraph("Note: " + note);
  std::string skipped;
  for (const auto& [what, count] : snapshot.skipped)
    if (count != 0) skipped += (skipped.empty() ? "" : ", ") + what + " " + grouped(count);
  if (!skipped.empty()) out.paragraph("Skipped as unreadable: " + skipped);
}

}  // namespace mda
