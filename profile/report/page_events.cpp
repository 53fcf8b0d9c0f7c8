// The page's data for the timeline, allocations and specializations.
#include <fmt/format.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/events/specialization_summary.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/report/page_writer.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/text.h>

namespace mda {

void PageWriter::write_event(const MethodRef& method, std::optional<uint32_t> bci, std::optional<uint32_t> line,
                             const std::function<void()>& rest) {
  if (!method_matches(options_.methods, method.class_name, method.name, method.descriptor)) return;
  json_.array([&] {
    write_place(method, index_named(method), bci, line);
    rest();
  });
}

void PageWriter::write_timeline(const CompilerEvents& events) {
  std::unordered_map<uint32_t, std::string_view> failures;
  for (const CompilationFailure& failure : events.failures) failures.emplace(failure.compile_id, failure.message);
  json_.field("droppedEvents", events.dropped).array("timeline", [&] {
    for (const Compilation& each : events.compilations) {
      if (!each.is_timed) continue;  // HotSpot remembers the times of its last few only
      write_event(each.method, each.entry_bci(), std::nullopt, [&] {
        json_.value(each.start_ns).value(each.duration_ns);
        text(each.succeeded ? fmt::format("level {}", each.level) : "failed");
        text(each.succeeded ? fmt::format("{}{}", each.entry_bci() ? describe_entry(each) + ", " : "",
                                          counted(each.code_size, "byte"))
                            : failures[each.compile_id]);
      });
    }
    for (const Deoptimization& each : events.deoptimizations) {
      write_event(each.site.method, each.site.bci, each.site.line, [&] {
        json_.value(each.time_ns).value(std::nullopt);
        text("deopt");
        text(fmt::format("{}, {}", each.reason, each.action));
      });
    }
  });
}

void PageWriter::write_allocations(const AllocationProfile& profile) {
  json_.field("allocatedObjects", total_allocations(profile).count).array("allocations", [&] {
    for (const size_t id : sites_by_count(profile)) {
      const SiteAllocations& each = profile.sites[id];
      write_event(each.where.site.method, each.where.site.bci, each.where.site.line, [&] {
        text(each.where.type);
        json_.value(each.count).value(each.bytes);
      });
    }
  });
}

void PageWriter::write_specializations(const SpecializationProfile& profile) {
  json_.array("specializationKinds", [&] {
    for (const NodeKindSummary& kind : summarize(profile)) {
      json_.array([&] {
        text(kind.name);
        for (const SpecializationSummary& each : kind.specializations) {
          text(each.name);
          json_.value(each.spread.executions);
        }
      });
    }
  });
  json_.array("specializations", [&] {
    for (const SpecializedNode& node : profile.nodes) {
      write_event(node.site.method, node.site.bci, node.site.line, [&] {
        text(node.target ? node.target->qualified_name() : profile.kinds[node.kind].name);
        for (const SpecializedExecutions& each : node.executions) {
          text(profile.specialization_name(node, each));
          text(fmt::format("{}", fmt::join(each.types, ", ")));
          json_.value(each.count);
        }
      });
    }
  });
}

}  // namespace mda
