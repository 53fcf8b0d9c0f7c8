// Writes scopes, calls and traps as flat lists that refer to scopes by their position.
#include <mda/profile/report/code_json.h>
#include <mda/profile/report/common.h>

namespace mda {
namespace {

class CompilationJson {
 public:
  CompilationJson(Json& json, const CompiledCode& all, const CodeIndex& index, const CompiledMethod& code)
      : json_(json), all_(all), index_(index), code_(code) {}

  void write() {
    const CodeMethod& method = all_.methods[code_.method];
    write_name_fields(json_, method);
    json_.field("loader", method.loader).field("jdk", method.is_jdk);
    json_.field("id", if_finished(code_.id)).field("level", code_.level).field("osr_bci", code_.osr_bci);
    json_.field("in_use", if_finished(code_.in_use)).field("size", if_finished(code_.size));
    json_.field("address", if_finished(fmt::format("{:#x}", code_.address)));
    const bool has_tree = !code_.scopes.empty();
    write_list("scopes", has_tree, code_.scopes);
    write_list("calls", has_tree && all_.lists_calls, code_.calls);
    write_list("traps", has_tree && all_.lists_calls, code_.traps);
  }

 private:
  template <typename T>
  std::optional<T> if_finished(T value) const {
    return is_under_way(all_) ? std::nullopt : std::optional{std::move(value)};
  }

  void write_list(std::string_view key, bool is_known, const auto& items) {
    if (!is_known) return void(json_.field(key, std::nullopt));
    json_.array(key, [&] {
      for (const auto& item : items) json_.object([&] { write_item(item); });
    });
  }

  void write_site(uint32_t scope, uint32_t bci) {
    write_name_fields(json_, all_.method_in(code_, scope));
    json_.field("scope", scope).field("bci", bci).field("line", index_.line_at(code_, scope, bci));
  }

  void write_item(const InlinedScope& scope) {
    const auto unless_root = [&](auto value) {
      return &scope == code_.scopes.data() ? std::nullopt : std::optional{value};
    };
    write_name_fields(json_, all_.methods[scope.method]);
    json_.field("bytecode_size", if_finished(all_.methods[scope.method].bytecode_size))
        .field("caller", unless_root(scope.caller));
    json_.field("bci", unless_root(scope.bci));
    json_.field("line", &scope == code_.scopes.data() ? std::nullopt : index_.line_at(code_, scope.caller, scope.bci));
  }
  void write_item(const CompiledCall& call) {
    write_site(call.scope, call.bci);
    write_call_fields(json_, all_, index_, code_, call);
  }
  void write_item(const CompiledTrap& trap) {
    const auto if_known = [&](std::string_view text) {
      return trap.reason == DeoptReason::none ? std::nullopt : std::optional{text};
    };
    write_site(trap.scope, trap.bci);
    json_.field("reason", if_known(name(trap.reason))).field("action", if_known(name(trap.action)));
  }

  Json& json_;
  const CompiledCode& all_;
  const CodeIndex& index_;
  const CompiledMethod& code_;
};

}  // namespace

void write_call_fields(Json& json, const CompiledCode& all, const CodeIndex& index, const CompiledMethod& code,
                       const CompiledCall& call) {
  const std::optional<std::string> target = index.target_of(code, call);
  const size_t descriptor = target ? std::min(target->find('('), target->size()) : 0;
  json.field("target", target ? std::optional{target->substr(0, descriptor)} : std::nullopt);
  json.field("target_descriptor", target ? std::optional{target->substr(descriptor)} : std::nullopt);
  json.field("dispatch", name(call.dispatch)).field("linked", call.linked).field("why", name(call.why));
  if (!call.limit) return void(json.field("limit", std::nullopt));
  const InlineLimit& limit = all.limits[*call.limit];
  json.object("limit", [&] {
    json.field("flag", limit.flag)
        .field("quantity", limit.quantity)
        .field("value", call.figure)
        .field("threshold", limit.value);
  });
}

void write_code_json(Output& out, const Snapshot& snapshot, std::span<const CompiledMethod* const> compilations) {
  Json json{out};
  json.object([&] {
    write_source_fields(json, snapshot);
    json.field("inferred", snapshot.code ? std::optional{!snapshot.code->from_compiler} : std::nullopt);
    if (!snapshot.code) return void(json.field("code", std::nullopt));
    const CodeIndex index{snapshot};
    json.array("code", [&] {
      for (const CompiledMethod* code : compilations)
        json.object([&] { CompilationJson{json, *snapshot.code, index, *code}.write(); });
    });
  });
}

}  // namespace mda
