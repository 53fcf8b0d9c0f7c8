// The JSON form of a Diff. What ran in between is null, never negative, where a count fell.
#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/diff_head.h>
#include <mda/profile/report/diff_json.h>

namespace mda {
namespace {

void write_count_changes(Json& json, std::string_view key, std::string_view label,
                         std::span<const analysis::CountChange> counts, bool same_process) {
  json.array(key, [&] {
    for (const analysis::CountChange& each : counts) {
      json.object([&] {
        json.field(label, each.label).field("before", each.before).field("after", each.after);
        if (same_process) json.field("between", analysis::growth(each.before, each.after));
      });
    }
  });
}

void write_site_change(Json& json, const Method& method, const analysis::SiteChange& site, bool same_process) {
  json.field("bci", site.bci).field("line", method.line_at(site.bci)).field("kind", name(site.kind));
  if (site.kind == Kind::branch || site.kind == Kind::multi_branch) json.field("flipped", site.flipped);
  if (has_receivers(site.kind)) {
    json.field("overflowed", site.overflowed).array("new_types", [&] {
      for (const std::string& type : site.new_types) json.value(type);
    });
  }
  write_count_changes(json, "counts", "outcome", site.counts, same_process);
}

void write_method_state(Json& json, std::string_view key, const Method* method) {
  if (!method) return void(json.field(key, std::nullopt));
  json.object(key, [&] {
    json.field("invocations", method->invocations).field("backedges", method->backedges);
    json.field("level", method->level).field("osr_level", method->osr_level);
  });
}

void write_method_change(Json& json, const analysis::MethodChange& change, bool same_process) {
  const Method& method = change.method();
  write_name_fields(json, method);
  json.field("loader", method.loader);
  json.field("status", !change.before        ? "added"
                       : !change.after       ? "removed"
                       : change.code_changed ? "code_changed"
                                             : "changed");
  write_method_state(json, "before", change.before);
  write_method_state(json, "after", change.after);
  if (same_process) {
    json.field("invocations", change.invocations()).field("backedges", change.backedges());
    json.field("frozen", change.is_frozen()).array("counted_in", [&] {
      for (const Method* caller : change.counted_in) json.value(caller->signature());
    });
  } else {
    json.array("new_calls", [&] {
      for (const std::string& target : change.new_calls) json.value(target);
    });
  }
  write_count_changes(json, "new_deopts", "reason", change.new_deopts, same_process);
  json.array("sites", [&] {
    for (const analysis::SiteChange& site : change.sites)
      json.object([&] { write_site_change(json, method, site, same_process); });
  });
}

void write_hottest_json(Json& json, const Snapshot& snapshot) {
  constexpr size_t listed = 20;
  if (!snapshot.samples) return void(json.field("hottest", std::nullopt));
  const analysis::CpuTime time{snapshot};
  const std::vector<const analysis::MethodTime*> methods = time.ranked();
  json.array("hottest", [&] {
    for (const analysis::MethodTime* each : std::span{methods}.first(std::min(methods.size(), listed))) {
      json.object([&] {
        json.field("class", each->method->class_name).field("name", each->method->name);
        json.field("self", time.share(each->self)).field("total", time.share(each->total));
      });
    }
  });
}

}  // namespace

void write_diff_json(Output& out, const analysis::Diff& diff, size_t listed) {
  Json json{out};
  json.object([&] {
    json.field("schema", json_schema);
    json.object("before", [&] { write_source_fields(json, *diff.before); });
    json.object("after", [&] { write_source_fields(json, *diff.after); });
    json.field("same_process", diff.same_process)
        .field("interval_ms", diff.interval_ms())
        .field("overlap", diff.overlap)
        .field("site_overlap", diff.site_overlap)
        .field("compared_sites", diff.compared_sites);
    json.field("matched_count", diff.matched).field("changed_count", diff.methods.size());
    json.field("frozen_count", diff.same_process ? std::optional{diff.frozen} : std::nullopt);
    json.array("notes", [&] {
      for (const std::string& note : diff.notes) json.value(note);
    });
    write_diff_head_json(json, diff);
    write_hottest_json(json, *diff.after);
    json.array("methods", [&] {
      for (const analysis::MethodChange& change : std::span{diff.methods}.first(listed))
        json.object([&] { write_method_change(json, change, diff.same_process); });
    });
  });
}

}  // namespace mda
