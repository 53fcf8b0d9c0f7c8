// Adds trees of samples, in CPU time where each input says how much a sample stands for.
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/merge_parts.h>

namespace mda::analysis {

void SampleSums::add(const std::optional<CpuSamples>& input, const StableNames& names, Weight weight) {
  (input ? any_ : lacking_) = true;
  if (!input) return;
  std::vector<uint32_t> methods, nodes;
  for (SampledMethod method : input->methods) {
    if (method.work == Work::java) method.class_name = std::string{names.of(method.class_name)};
    methods.push_back(tree_.method(method));
  }
  for (const SampleNode& node : input->nodes) {
    SampledFrame frame = node.frame;
    frame.method = methods[frame.method];
    frame.compile_id = 0;
    nodes.push_back(tree_.node(node.caller == SampleNode::no_caller ? node.caller : nodes[node.caller], frame));
    tree_.count(nodes.back(), weight.of(node.samples));
    nanoseconds_.resize(std::max<size_t>(nanoseconds_.size(), nodes.back() + size_t{1}));
    const Weight period{static_cast<double>(input->period_ns.value_or(0))};
    weight.add(nanoseconds_[nodes.back()], period.of(node.samples));
  }
  detail_ = std::max(detail_, input->detail);
  period_ns_ = std::min(period_ns_, input->period_ns);  // unknown is least
  weight.add(user_ns_, input->user_ns);
  weight.add(kernel_ns_, input->kernel_ns);
}

std::optional<CpuSamples> SampleSums::result() const {
  if (!any_ || lacking_) return std::nullopt;
  CpuSamples sum = SampleTree{tree_}.take();
  std::vector<std::vector<uint32_t>> callees(sum.nodes.size() + 1);  // the roots are last
  for (uint32_t i = 0; i < sum.nodes.size(); ++i)
    callees[std::min<size_t>(sum.nodes[i].caller, sum.nodes.size())].push_back(i);

  // Built again in order of name, as the order in which the inputs came must not show.
  SampleTree ordered;
  std::vector<std::pair<size_t, uint32_t>> queue{{sum.nodes.size(), SampleNode::no_caller}};
  for (size_t next = 0; next < queue.size(); ++next) {
    const auto [caller, new_caller] = queue[next];
    std::ranges::sort(callees[caller], {}, [&](uint32_t node) {
      const SampledFrame& frame = sum.nodes[node].frame;
      return std::tie(sum.methods[frame.method], frame.bci, frame.level, frame.inlined);
    });
    for (const uint32_t node : callees[caller]) {
      SampledFrame frame = sum.nodes[node].frame;
      frame.method = ordered.method(sum.methods[frame.method]);
      queue.emplace_back(node, ordered.node(new_caller, frame));
      ordered.count(queue.back().second, period_ns_
                                             ? Weight{1 / static_cast<double>(*period_ns_)}.of(nanoseconds_[node])
                                             : sum.nodes[node].samples);
    }
  }
  sum = ordered.take();
  sum.detail = detail_;
  sum.period_ns = period_ns_;
  sum.user_ns = user_ns_;
  sum.kernel_ns = kernel_ns_;
  sum.check();
  return sum;
}

}  // namespace mda::analysis
