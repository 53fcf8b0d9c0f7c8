// The page's data for the inlining trees and the flame graph. Each is a few long arrays of numbers.
#include <mda/profile/report/page_writer.h>
#include <mda/profile/report/time.h>

namespace mda {

void PageWriter::write_code(const CompiledCode& code) {
  const CodeIndex index{snapshot_};
  std::vector<Index> indices;
  json_.array("codeMethods", [&] {
    for (uint32_t i = 0; i < code.methods.size(); ++i) {
      indices.push_back(index.profile_of(i) ? index_of(index.profile_of(i)) : index_named(code.methods[i]));
      text(code.methods[i].qualified_name());
      json_.value(indices.back());
    }
  });
  std::unordered_map<uint32_t, uint64_t> samples;  // by compilation
  if (snapshot_.samples)
    for (const SampleNode& node : snapshot_.samples->nodes) samples[node.frame.compile_id] += node.samples;

  const auto write_call = [&](const CompiledMethod& each, const CompiledCall& call) {
    const std::string target = index.target_of(each, call).value_or("?");
    json_.value(call.scope).value(call.bci);
    text(target.substr(0, target.find('(')));
    json_.value(call.target ? indices[*call.target] : std::nullopt);
    text(describe_call(code, call));
  };
  json_.array("code", [&] {
    for (const CompiledMethod& each : code.compilations) {
      if (!each.in_use ||
          std::ranges::none_of(each.scopes, [&](auto& scope) { return indices[scope.method].has_value(); }))
        continue;
      json_.array([&] {
        json_.value(each.id).value(each.level).value(each.osr_bci).value(each.size).value(samples[each.id]);
        json_.array([&] {
          for (const InlinedScope& scope : each.scopes) json_.value(scope.method).value(scope.caller).value(scope.bci);
        });
        json_.array([&] {
          for (const CompiledCall& call : each.calls) write_call(each, call);
        });
      });
    }
  });
  json_.field("codeCaveat", code.from_compiler ? ""
                                               : "A small method may be inlined and leave no trace. The reason for a "
                                                 "call is inferred from the profiles and flags.");
}

void PageWriter::write_time(const analysis::CpuTime& time) {
  const CpuSamples& samples = time.samples();
  json_.object("time", [&] {
    json_.field("samples", time.total()).array("caveats", [&] {
      for (const std::string& caveat : sampling_caveats(time)) json_.value(caveat);
    });
    json_.array("shares", [&] {
      for (const analysis::TimeShare& each : time.shares()) {
        text(each.name);
        json_.value(each.samples);
      }
    });
    json_.array("methods", [&] {
      for (const analysis::MethodTime& each : time.methods()) {
        text(each.method->label());
        json_.value(each.profile ? index_of(each.profile) : index_named(*each.method));
      }
    });
    json_.array("nodes", [&] {
      for (const SampleNode& node : samples.nodes) {
        json_.value(node.caller == SampleNode::no_caller ? Index{} : node.caller)
            .value(node.frame.method)
            .value(node.frame.bci);
        text(analysis::share_name(samples, node));
        json_.value(int{node.frame.inlined}).value(node.samples);
      }
    });
  });
}

}  // namespace mda
