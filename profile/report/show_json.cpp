// The JSON form of each kind of record.
#include <mda/profile/analysis/flow_counts.h>
#include <mda/profile/report/code_json.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/raw.h>
#include <mda/profile/report/show_json.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/traps.h>

namespace mda {
namespace {

std::optional<bool> known_truth(TriState state) {
  return state == TriState::unknown ? std::nullopt : std::optional{state == TriState::yes};
}

class MethodJson {
 public:
  MethodJson(Json& json, const Snapshot& snapshot, const CodeIndex& index, const Method& method, bool raw)
      : json_(json),
        snapshot_(snapshot),
        index_(index),
        method_(method),
        mdo_(snapshot.data(method)),
        flow_(snapshot, method),
        raw_(raw) {}

  void write() {
    write_method_fields(json_, snapshot_, method_);
    if (raw_) {
      json_.field("size", mdo_.bytes().size()).field("data_offset", snapshot_.layout.header.data);
      json_.field("data_size", mdo_.normal_data_size());
    }
    json_.array("records", [&] {
      for (const Record& record : mdo_.records()) write_record(record);
    });
    json_.array("extra_records", [&] {
      for (const Record& record : mdo_.extra_records())
        if (record && (raw_ || record.kind() != Kind::arg_info)) write_record(record);
    });
  }

 private:
  void write_record(const Record& record) {
    json_.object([&] {
      write_place(record);
      write_counts(record);
      if (is_call(record.kind())) write_fate(record);
      if (record.type_entry_count() != 0) write_type_entries(record);
      if (!record.operands().empty()) write_operands(record);
      if (record.exception_seen() == TriState::yes) json_.field("exception_seen", true);
      if (mdo_.is_handler(record)) json_.field("handler_entered", known_truth(record.handler_entered()));
      if (record.trap_state()) write_trap(record);
      if (raw_) write_raw_fields(json_, record);
    });
  }

  void write_place(const Record& record) {
    const Kind kind = record.kind();
    json_.field("bci", record.bci()).field("line", method_.line_at(record.bci())).field("kind", name(plain_kind(kind)));
    if (kind == Kind::arg_info || kind == Kind::parameters_type) return;
    const std::optional<Instruction> instruction = instruction_at(method_, record.bci());
    json_.field("opcode", instruction ? std::optional{name(instruction->opcode)} : std::nullopt);
    if (is_direct_call(kind) || has_receivers(kind)) json_.field("target", method_.reference_at(record.bci()));
  }

  void write_counts(const Record& record) {
    switch (record.kind()) {
      case Kind::jump:
      case Kind::branch:
        json_.field("taken", record.taken());
        if (record.kind() == Kind::branch) json_.field("not_taken", record.not_taken());
        if (raw_) json_.field("displacement", record.displacement());
        break;
      case Kind::counter:
      case Kind::call_type: json_.field("count", record.count()); break;
      case Kind::multi_branch: write_switch(record); break;
      case Kind::ret: write_returns(record); break;
      case Kind::virtual_call:
      case Kind::virtual_call_type:
        write_receivers(record);
        json_.field("count", record.type_profile().bound);
        if (const std::optional<uint64_t> dropped = flow_.dropped_calls(record))
          json_.field("estimated_other", saturating_add(*dropped, record.count()));
        break;
      case Kind::type_check:
        json_.field("null_seen", known_truth(record.null_seen()));
        write_receivers(record);
        json_.field("failed", record.failed_checks());
        break;
      case Kind::speculative_trap: json_.field("compiled_in", trap_method_name(snapshot_, record)); break;
      default: break;
    }
  }

  void write_switch(const Record& record) {
    const std::optional<Switch> keys = switch_of(method_, record);
    json_.field("default", record.default_arm().count).array("cases", [&] {
      for (uint32_t i = 0; i < record.case_count(); ++i) {
        json_.object([&] {
          json_.field("key", keys ? std::optional{keys->key(i)} : std::nullopt);
          json_.field("count", record.case_arm(i).count);
        });
      }
    });
  }

  void write_returns(const Record& record) {
    json_.field("count", record.count()).array("returns", [&] {
      for (uint32_t i = 0; i < snapshot_.layout.bci_profile_width; ++i)
        if (const ReturnRow row = record.return_row(i); row.bci >= 0)
          json_.object([&] { json_.field("bci", row.bci).field("count", row.count); });
    });
  }

  void write_receivers(const Record& record) {
    const TypeProfile profile = record.type_profile();
    json_.array("receivers", [&] {
      for (const Receiver& receiver : profile.receivers())
        json_.object(
            [&] { json_.field("class", snapshot_.class_name(receiver.klass)).field("count", receiver.count); });
    });
    json_.field("other", profile.other);
  }

  void write_fate(const Record& record) {
    const SiteFate fate = index_.fate_of(method_, record);
    if (!snapshot_.code || fate.copies == 0) return void(json_.field("compiled", std::nullopt));
    const CompiledCode& code = *snapshot_.code;
    json_.object("compiled", [&] {
      json_.field("level", fate.level).field("copies", fate.copies).field("inlined", fate.inlined);
      json_.field("no_call", fate.no_call).field("left_out", fate.left_out).array("calls", [&] {
        for (const SiteFate::Call& each : fate.calls)
          json_.object(
              [&] { write_call_fields(json_.field("id", each.code->id), code, index_, *each.code, *each.call); });
      });
    });
  }

  void write_type(const TypeEntry& entry) {
    json_.field("class", snapshot_.class_name(entry.klass));
    json_.field("null_seen", entry.null_seen).field("many_seen", entry.many_seen);
  }

  void write_type_entries(const Record& record) {
    json_.array("types", [&] {
      for (uint32_t i = 0; i < record.type_entry_count(); ++i) {
        json_.object([&] {
          json_.field("slot", record.type_entry(i).slot);
          write_type(record.type_entry(i));
        });
      }
    });
  }

  void write_operands(const Record& record) {
    json_.object("operands", [&] {
      for (uint32_t i = 0; i < record.operands().size(); ++i)
        json_.object(record.operands()[i].name, [&] { write_type(record.operand_type(i)); });
    });
  }

  void write_trap(const Record& record) {
    json_.object("trap", [&] {
      json_.array("reasons", [&] {
        for (const std::string_view reason : site_trap_reasons(mdo_, record)) json_.value(reason);
      });
      json_.field("many", record.trap_state().many).field("recompiled", record.trap_state().recompiled);
    });
  }

  Json& json_;
  const Snapshot& snapshot_;
  const CodeIndex& index_;
  const Method& method_;
  MethodData mdo_;
  analysis::FlowCounts flow_;
  bool raw_;
};

}  // namespace

void write_show_json(Output& out, const Snapshot& snapshot, std::span<const Method* const> methods, bool raw) {
  const CodeIndex index{snapshot};
  Json json{out};
  json.object([&] {
    write_source_fields(json, snapshot);
    json.array("methods", [&] {
      for (const Method* method : methods)
        json.object([&] { MethodJson{json, snapshot, index, *method, raw}.write(); });
    });
  });
}

}  // namespace mda
