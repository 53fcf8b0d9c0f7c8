// Splits each line into frames, and works out from a frame's text whether it is Java.
#include <fmt/core.h>
#include <mda/layout/class_names.h>
#include <mda/layout/utf8.h>
#include <mda/profile/hotspot/sampling/collapsed_stacks.h>
#include <mda/profile/hotspot/sampling/work_names.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace mda::hotspot {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// A descriptor has semicolons of its own, and so has a class as perf-map-agent writes it: Lpkg/Foo;::bar.
size_t end_of_frame(std::string_view stack) {
  size_t end = stack.find(';');
  if (end != stack.npos && stack.substr(end).starts_with(";::")) end = stack.find(';', end + 1);
  const size_t open = stack.substr(0, end).find('('), close = open == stack.npos ? open : stack.find(')', open);
  if (close == stack.npos || stack.substr(open, close - open).find(' ') != stack.npos) return end;
  const size_t result = stack.find_first_not_of('[', close + 1);
  end = stack.find(';', close);
  const bool returns_class = result != stack.npos && stack[result] == 'L' && end != stack.npos;
  return returns_class ? stack.find(';', end + 1) : end;
}

// One spelling for pkg/Foo$$Lambda$1.0x12 and pkg.Foo$$Lambda$1/0x12.
std::string comparable_class(std::string_view name) {
  std::string spelt{name};
  std::ranges::replace_if(
      spelt, [](char c) { return c == '/' || c == '+'; }, '.');
  return spelt;
}

class CollapsedReader {
 public:
  explicit CollapsedReader(const Snapshot& snapshot) {
    for (const Method& method : snapshot.methods) classes_[comparable_class(method.class_name)].push_back(&method);
  }

  void add_line(std::string_view line) {
    const size_t space = line.find_last_of(blanks);
    uint64_t samples = 0;
    const std::string_view count = line.substr(space + 1);
    const auto [end, error] = std::from_chars(count.begin(), count.end(), samples);
    if (space == line.npos || error != std::errc{} || end != count.end())
      throw BadInput("expected frames with semicolons between, a space, and a whole number of samples");

    frames_.clear();
    for (std::string_view stack = line.substr(0, space); !stack.empty();) {
      const size_t size = std::min(end_of_frame(stack), stack.size());
      if (const std::string_view text = without_blanks(stack.substr(0, size)); !text.empty()) add_frame(text);
      stack.remove_prefix(std::min(size + 1, stack.size()));
    }
    if (frames_.empty()) throw BadInput("the stack has no frames");
    if (samples != 0) tree_.add(frames_, samples);
  }

  CpuSamples take() { return tree_.take(); }

 private:
  struct Parsed {
    SampledFrame frame;
    SampledMethod method;
  };

  void add_frame(std::string_view text) {
    const auto [entry, is_new] = parsed_.try_emplace(text);
    if (is_new) {
      entry->second = parse(text);
      entry->second.frame.method = tree_.method(entry->second.method);
    }
    auto [frame, method] = std::pair<SampledFrame, const SampledMethod&>{entry->second.frame, entry->second.method};
    // Whatever C++ code the compiler or the collector calls is their work.
    if (frames_.empty()) outer_work_ = Work::native;
    if (method.work == Work::compiler || method.work == Work::collector || method.work == Work::java)
      outer_work_ = method.work;
    else if (outer_work_ == Work::compiler || outer_work_ == Work::collector)
      frame.method = tree_.method({method, outer_work_});
    frame.inlined &= !frames_.empty();
    frames_.push_back(frame);
  }

  Parsed parse(std::string_view text) const {
    for (const Work work : {Work::vm, Work::stub})
      if (const std::string own_mark = collapsed_mark(work); text.size() > own_mark.size() && text.ends_with(own_mark))
        return {{}, {{"", std::string{text.substr(0, text.size() - own_mark.size())}, ""}, work}};
    // async-profiler's marks: interpreted, compiled by C1, compiled, inlined, in the kernel.
    char mark = 0;
    if (text.size() > 4 && text.ends_with(']') && text.substr(text.size() - 4).starts_with("_[")) {
      mark = text[text.size() - 2];
      text.remove_suffix(4);
    }
    const SampledFrame frame{.level = mark == '0' ? std::optional<uint8_t>{0} : std::nullopt, .inlined = mark == 'i'};
    if (text == "vtable stub" || text == "itable stub" || text == "vtable chunks")
      return {{}, SampledMethod::standing_for(Work::dispatch)};
    for (uint8_t work = 0; work <= static_cast<uint8_t>(Work::unknown); ++work)
      if (SampledMethod all = SampledMethod::standing_for(Work{work}); all.name == text && Work{work} != Work::java)
        return {{}, std::move(all)};
    if (mark != 'k')
      if (std::optional<SampledMethod> method = java_method(text, mark != 0)) return {frame, std::move(*method)};
    return {{}, {{"", std::string{text}, ""}, work_of_function(text).value_or(Work::native)}};
  }

  std::optional<SampledMethod> java_method(std::string_view text, bool is_marked) const {
    if (const size_t colon = text.rfind(':');
        colon + 1 < text.size() && colon != text.npos && text.find_first_not_of("0123456789", colon + 1) == text.npos)
      text = text.substr(0, colon);  // a line number
    std::string_view descriptor = text.substr(std::min(text.find('('), text.size()));
    text.remove_suffix(descriptor.size());
    if (descriptor.ends_with(')')) descriptor = {};  // parameters as the source has them
    // The JVM's own map for perf puts the return type first.
    if (const size_t space = text.rfind(' '); space != text.npos && text.find('<') > space)
      text.remove_prefix(space + 1);

    const size_t colons = text.rfind("::"), split = colons != text.npos ? colons : text.rfind('.');
    if (split == text.npos || split == 0 || text.starts_with('/') || text.starts_with('[')) return std::nullopt;
    std::string_view holder = text.substr(0, split);
    const std::string_view name = text.substr(split + (colons != text.npos ? 2 : 1));
    holder = class_name_of(holder);
    if (holder.ends_with(':')) holder.remove_suffix(1);  // stackcollapse-perf turns the semicolon into this

    SampledMethod method{{comparable_class(holder), std::string{name}, std::string{descriptor}}};
    std::ranges::replace(method.descriptor, '|', ';');
    if (const auto known = classes_.find(method.class_name); known != classes_.end())
      return with_profile(std::move(method), known->second);
    // Not malloc.part.0, libc.so.6 or std::thread::run.
    const char initial = method.class_name.c_str()[method.class_name.rfind('.') + 1];
    const bool has_package = method.class_name.find('.') != text.npos;
    const bool looks_like_java = (has_package || colons == text.npos) && holder.find(':') == text.npos &&
                                 ((initial >= 'A' && initial <= 'Z') || holder.find('$') != text.npos);
    if (name.empty() || (!is_marked && !looks_like_java)) return std::nullopt;
    method.is_jdk = is_jdk_package(method.class_name);
    return method;
  }

  static SampledMethod with_profile(SampledMethod method, const std::vector<const Method*>& of_class) {
    method.class_name = of_class[0]->class_name;
    method.is_jdk = of_class[0]->is_jdk;
    const auto fits = [&](const Method* each) {
      return each->name == method.name && (method.descriptor.empty() || each->descriptor == method.descriptor);
    };
    if (std::ranges::count_if(of_class, fits) != 1) return method;
    const Method& profile = **std::ranges::find_if(of_class, fits);
    method.descriptor = profile.descriptor;
    method.loader = profile.loader;
    return method;
  }

  std::unordered_map<std::string, std::vector<const Method*>> classes_;
  std::unordered_map<std::string_view, Parsed> parsed_;
  SampleTree tree_;
  std::vector<SampledFrame> frames_;
  Work outer_work_ = Work::native;
};

}  // namespace

CpuSamples parse_collapsed_stacks(std::string_view text, const Snapshot& snapshot) {
  if (text.starts_with("FLR")) throw BadInput("it is a JFR recording; convert it to collapsed stacks, as with jfrconv");
  if (text.find('\0') != text.npos) throw BadInput("it is not collapsed stacks in UTF-8: it holds a zero byte");
  CollapsedReader reader{snapshot};
  text = without_bom(text);
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t size = std::min(text.find_first_of("\r\n"), text.size());
    if (const std::string_view line = without_blanks(text.substr(0, size)); !line.empty() && !line.starts_with('#'))
      with_context(fmt::format("line {}", number), [&] { reader.add_line(line); });
    text.remove_prefix(std::min(text.size(), size + (text.substr(size).starts_with("\r\n") ? 2 : 1)));
  }
  CpuSamples samples = reader.take();
  if (samples.nodes.empty()) throw BadInput("it holds no samples");
  samples.detail = LeafDetail::guessed;
  samples.check();
  return samples;
}

}  // namespace mda::hotspot
