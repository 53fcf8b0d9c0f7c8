// Packs the tree of samples as one vector of structs.
#include <mda/profile/snapshot/sample_packing.h>
#include <snapshot_generated.h>

namespace mda {
namespace {

// No method's code is long enough for the first to be a bci.
constexpr uint16_t no_sampled_bci = UINT16_MAX;
constexpr uint8_t no_sampled_level = UINT8_MAX;

template <typename T>
std::optional<T> unless_equal(T value, T none) {
  return value == none ? std::nullopt : std::optional{value};
}

}  // namespace

flatbuffers::Offset<schema::CpuSamples> pack_samples(flatbuffers::FlatBufferBuilder& out, const CpuSamples& samples) {
  const auto methods = pack_tables(out, samples.methods, [&](const SampledMethod& method) {
    const auto class_name = out.CreateString(method.class_name);
    const auto name = out.CreateString(method.name);
    const auto descriptor = out.CreateString(method.descriptor);
    return schema::CreateSampledMethod(out, class_name, name, descriptor, static_cast<uint8_t>(method.work),
                                       pack_maybe(out, method.loader), method.is_jdk);
  });
  const auto nodes = pack_structs(out, samples.nodes, [](const SampleNode& node) {
    const SampledFrame& frame = node.frame;
    return schema::SampleNode(node.samples, node.caller, frame.method, frame.compile_id,
                              frame.bci.value_or(no_sampled_bci), frame.level.value_or(no_sampled_level),
                              frame.inlined);
  });
  return schema::CreateCpuSamples(out, methods, nodes, static_cast<uint8_t>(samples.detail), samples.period_ns,
                                  samples.duration_ns, samples.user_ns, samples.kernel_ns);
}

CpuSamples unpack_samples(Unpacker& in, const schema::CpuSamples& from) {
  const auto method = [&](const schema::SampledMethod* each) {
    return SampledMethod{{in.text(each->class_name()), in.text(each->name()), in.text(each->descriptor())},
                         static_cast<Work>(each->work()),
                         in.maybe_text(each->loader()),
                         each->is_jdk()};
  };
  const auto node = [](const schema::SampleNode* stored) {
    const schema::SampleNode& each = *stored;
    return SampleNode{each.caller(),
                      {each.method(), unless_equal(each.bci(), no_sampled_bci),
                       unless_equal(each.level(), no_sampled_level), each.inlined(), each.compile_id()},
                      each.samples()};
  };
  return {in.list(from.methods(), method),
          in.list(from.nodes(), node),
          static_cast<LeafDetail>(from.detail()),
          from.period_ns(),
          from.duration_ns(),
          from.user_ns(),
          from.kernel_ns()};
}

}  // namespace mda
