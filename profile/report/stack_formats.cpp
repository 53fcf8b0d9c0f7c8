// Writes whole stacks for other tools: collapsed, as flamegraph.pl reads them, and as pprof's profile.proto.
#define ZLIB_CONST
#include <mda/layout/class_names.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/hotspot/sampling/work_names.h>
#include <mda/profile/report/time.h>
#include <mda/profile/support/text.h>
#include <zlib.h>

#include <map>
#include <protozero/pbf_writer.hpp>

namespace mda {
namespace {

using analysis::CpuTime;

// Calls visit(nodes) for each stack that has samples and passes through a match, outermost frame first.
void for_each_stack(const CpuTime& time, std::span<const std::string> globs, const auto& visit) {
  const CpuSamples& samples = time.samples();
  std::vector<bool> chosen(samples.methods.size(), globs.empty());
  for (const analysis::MethodTime* each : time.ranked(globs))
    chosen[static_cast<size_t>(each - time.methods().data())] = true;
  std::vector<uint32_t> stack;
  size_t matches = 0;
  walk_samples(
      samples,
      [&](uint32_t node) {
        stack.push_back(node);
        matches += chosen[samples.nodes[node].frame.method];
        if (matches != 0 && samples.nodes[node].samples != 0) visit(stack);
      },
      [&](uint32_t node) {
        stack.pop_back();
        matches -= chosen[samples.nodes[node].frame.method];
      });
}

std::string gzipped(std::string_view bytes) {
  constexpr int with_gzip_header = 16, memory_level = 8;
  z_stream stream{};
  if (bytes.size() > INT32_MAX || deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + with_gzip_header,
                                               memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
    throw Unsupported("the profile is too large for pprof");
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

class PprofWriter {
 public:
  PprofWriter(const Snapshot& snapshot, const CpuTime& time) : snapshot_(snapshot), time_(time) { strings_.id_of(""); }

  std::string write(std::span<const std::string> globs) {
    const CpuSamples& samples = time_.samples();
    add_value_type(sample_type, "samples", "count");
    if (samples.period_ns) {
      add_value_type(sample_type, "cpu", "nanoseconds");
      add_value_type(period_type, "cpu", "nanoseconds");
      profile_.add_uint64(period, *samples.period_ns);
    }
    if (samples.duration_ns) profile_.add_uint64(duration_nanos, *samples.duration_ns);
    if (snapshot_.taken_ms > 0)
      profile_.add_uint64(
          time_nanos, saturate<uint64_t>(snapshot_.taken_ms.value_or(0)) * 1'000'000 - samples.duration_ns.value_or(0));
    for (const std::string& caveat : sampling_caveats(time_)) profile_.add_uint64(comment, strings_.id_of(caveat));
    add_mapping();
    for (size_t i = 0; i < samples.methods.size(); ++i) add_function(i + 1, time_.methods()[i]);
    for_each_stack(time_, globs, [&](std::span<const uint32_t> stack) { add_sample(stack); });
    for (const std::string& text : strings_.names()) profile_.add_string(string_table, printable(text));
    return gzipped(bytes_);
  }

 private:
  // The fields of Profile. Those of the smaller messages are numbered from 1, in the order of their names below.
  enum Field : uint8_t {
    sample_type = 1,
    sample = 2,
    mapping = 3,
    location = 4,
    function = 5,
    string_table = 6,
    time_nanos = 9,
    duration_nanos = 10,
    period_type = 11,
    period = 12,
    comment = 13,
  };

  static void add_numbers(protozero::pbf_writer& parent, uint32_t field, std::initializer_list<uint64_t> numbers) {
    protozero::pbf_writer message{parent, field};
    uint32_t next = 1;
    for (const uint64_t number : numbers) message.add_uint64(next++, number);
  }

  void add_value_type(Field field, std::string_view type, std::string_view unit) {
    add_numbers(profile_, field, {strings_.id_of(type), strings_.id_of(unit)});
  }

  // It says that all is named already, so that pprof looks for no executable.
  void add_mapping() {
    // id, memory_start, memory_limit, file_offset, filename, build_id, and has_functions to has_inline_frames
    add_numbers(profile_, mapping,
                {1, 0, 0, 0, strings_.id_of(snapshot_.process.command.value_or("java")), 0, 1, 1, 1, 1});
  }

  void add_function(uint64_t id, const analysis::MethodTime& each) {
    const SampledMethod& method = *each.method;
    std::string file = method.work == Work::java ? "" : method.class_name;
    if (each.profile && each.profile->source_file) file = each.profile->source_path();
    // id, name, system_name, filename. pprof takes a name that equals its system name for C++, and cuts out <init>.
    add_numbers(profile_, function, {id, strings_.id_of(method.label()), 0, strings_.id_of(file)});
  }

  // A location is a frame of machine code: a line in each method that is inlined there, innermost first.
  uint64_t location_of(const std::vector<std::pair<uint64_t, uint64_t>>& lines) {
    const auto [entry, is_new] = locations_.try_emplace(lines, locations_.size() + 1);
    if (!is_new) return entry->second;
    constexpr uint32_t id = 1, mapping_id = 2, line = 4;
    protozero::pbf_writer message{profile_, location};
    message.add_uint64(id, entry->second);
    message.add_uint64(mapping_id, 1);
    for (const auto& [function_id, number] : lines) add_numbers(message, line, {function_id, number});
    return entry->second;
  }

  void add_sample(std::span<const uint32_t> stack) {
    const CpuSamples& samples = time_.samples();
    std::vector<uint64_t> locations;
    std::vector<std::pair<uint64_t, uint64_t>> lines;
    for (size_t i = stack.size(); i-- > 0;) {
      const SampleNode& node = samples.nodes[stack[i]];
      if (analysis::is_callers_time(samples, node)) continue;
      const Method* profile = time_.methods()[node.frame.method].profile;
      const std::optional<uint32_t> line = profile && node.frame.bci ? profile->line_at(*node.frame.bci) : std::nullopt;
      lines.emplace_back(node.frame.method + uint64_t{1}, line.value_or(0));
      if (!node.frame.inlined) locations.push_back(location_of(std::exchange(lines, {})));
    }
    const SampleNode& innermost = samples.nodes[stack.back()];
    std::vector<uint64_t> values{innermost.samples};
    if (samples.period_ns) values.push_back(innermost.samples * *samples.period_ns);

    constexpr uint32_t location_id = 1, value = 2, label = 3;
    protozero::pbf_writer message{profile_, sample};
    message.add_packed_uint64(location_id, locations.begin(), locations.end());
    message.add_packed_uint64(value, values.begin(), values.end());
    add_numbers(message, label, {strings_.id_of("code"), strings_.id_of(analysis::share_name(samples, innermost))});
  }

  const Snapshot& snapshot_;
  const CpuTime& time_;
  std::string bytes_;
  protozero::pbf_writer profile_{bytes_};
  NameTable strings_;
  std::map<std::vector<std::pair<uint64_t, uint64_t>>, uint64_t> locations_;
};

}  // namespace

void write_collapsed_stacks(Output& out, const Snapshot& snapshot, std::span<const std::string> globs) {
  const CpuTime time{snapshot};
  std::vector<std::string> labels;
  for (const SampledMethod& method : time.samples().methods) {
    labels.push_back(printable(method.label()));
    if (method != SampledMethod::standing_for(method.work)) labels.back() += hotspot::collapsed_mark(method.work);
    std::ranges::replace(labels.back(), ';', '|');
  }
  std::map<std::string, uint64_t> lines;  // stacks that differ only in bci or level are one
  for_each_stack(time, globs, [&](std::span<const uint32_t> stack) {
    std::string line;
    for (const uint32_t node : stack) line.append(labels[time.samples().nodes[node].frame.method]).append(";");
    line.pop_back();
    lines[std::move(line)] += time.samples().nodes[stack.back()].samples;
  });
  for (const auto& [line, samples] : lines) out.print("{} {}\n", line, samples);
}

void write_pprof(Output& out, const Snapshot& snapshot, std::span<const std::string> globs) {
  const CpuTime time{snapshot};
  out.write(PprofWriter{snapshot, time}.write(globs));
}

}  // namespace mda
