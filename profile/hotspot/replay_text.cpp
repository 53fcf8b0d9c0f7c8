// Splits a replay file into commands, and parses the few that bear on profiles.
#include <fmt/core.h>
#include <mda/layout/class_names.h>
#include <mda/layout/error.h>
#include <mda/layout/utf8.h>
#include <mda/profile/hotspot/replay_text.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace mda::hotspot {
namespace {

std::optional<uint64_t> parse_unsigned(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc{} && end == digits.end() ? std::optional{value} : std::nullopt;
}

// HotSpot writes each UTF-16 unit outside printable ASCII as \uXXXX.
std::string unescape(std::string_view name) {
  std::string text;
  for (size_t i = 0; i < name.size(); ++i) {
    const auto unit = name.substr(i, 2) == "\\u" ? parse_unsigned(name.substr(i + 2, 4), 16) : std::nullopt;
    if (!unit) {
      text += name[i];
      continue;
    }
    append_utf8(text, static_cast<char32_t>(*unit));
    i += 5;
  }
  return from_modified_utf8(std::move(text));
}

class ReplayLine {
 public:
  explicit ReplayLine(std::string_view text) : rest_(text) {}

  std::string_view next() {  // empty at the end
    constexpr std::string_view blanks = " \t\r";
    rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
    const size_t quote = rest_.starts_with('"') ? rest_.find('"', 1) : std::string_view::npos;
    const std::string_view word =
        quote != std::string_view::npos ? rest_.substr(1, quote - 1) : rest_.substr(0, rest_.find_first_of(blanks));
    rest_.remove_prefix(quote != std::string_view::npos ? quote + 1 : word.size());
    return word;
  }
  std::string_view word() {
    const std::string_view word = next();
    if (word.empty()) throw BadInput("the line is cut short");
    return word;
  }
  void expect(std::string_view keyword) {
    if (!equals_in_any_case(word(), keyword)) throw BadInput(fmt::format("`{}` was expected", keyword));
  }
  uint64_t number() {
    std::string_view digits = word();
    const bool negative = digits.starts_with('-');
    digits.remove_prefix(negative);
    const bool hex = equals_in_any_case(digits.substr(0, 2), "0x");
    const auto value = parse_unsigned(digits.substr(hex ? 2 : 0), hex ? 16 : 10);
    if (!value) throw BadInput("a number was expected");
    return negative ? 0 - *value : *value;
  }
  bool has_number() const {
    const std::string_view word = ReplayLine{*this}.next();
    return parse_unsigned(word, 10).has_value();
  }
  // From JDK 28 a number with its properties follows an array of objects, in a list of cells and their classes. The
  // next cell's number differs from that by having a name after it.
  void skip_array_properties(bool is_last_in_list) {
    if (!has_number()) return;
    ReplayLine after{*this};
    after.next();
    if (is_last_in_list || after.has_number()) *this = after;
  }
  // From JDK 18, a hidden class is written as the way to reach it: @bci Foo bar ()V 3 <appendix> ;
  std::string class_reference() {
    std::string text{word()};
    if (text.starts_with('@'))
      while (!text.ends_with(" ;")) text += fmt::format(" {}", word());
    return text;
  }

 private:
  std::string_view rest_;
};

class ReplayParser {
 public:
  void parse(ReplayLine line) {
    const std::string_view command = line.next();
    if (equals_in_any_case(command, "ciMethodData")) {
      profile(line);
    } else if (equals_in_any_case(command, "ciMethod")) {
      const MethodRef method = method_name(line);
      line.number(), line.number();  // the raw words of the MethodCounters
      invocations_[method] = line.number();
    } else if (equals_in_any_case(command, "ciInstanceKlass")) {
      out_.known_classes.emplace(line.next());
    } else if (equals_in_any_case(command, "instanceKlass")) {
      out_.loaded_classes.insert(ReplayLine{line}.next());
      std::string reference = line.class_reference();
      if (reference.starts_with('@') && line.next() == "#") hidden_names_[std::move(reference)] = line.next();
    } else if (equals_in_any_case(command, "version")) {
      out_.version = line.number();
    } else if (equals_in_any_case(command, "compile")) {
      compilation(line);
    } else if (command == "#" && line.has_number()) {
      line.next();
      out_.has_first_lines |= equals_in_any_case(line.next(), "ciObject");
    }
  }

  ReplayText finish() {
    for (ReplayProfile& profile : out_.profiles)
      if (const auto found = invocations_.find(profile.method); found != invocations_.end())
        profile.invocations = found->second;
    return std::move(out_);
  }

 private:
  std::string class_name(ReplayLine& line) const {
    const std::string reference = line.class_reference();
    const auto hidden = hidden_names_.find(reference);
    return java_class_name(unescape(hidden == hidden_names_.end() ? reference : hidden->second));
  }
  MethodRef method_name(ReplayLine& line) const {
    return {class_name(line), unescape(line.word()), unescape(line.word())};
  }

  void compilation(ReplayLine& line) {
    ReplayCompilation& code = out_.compilation.emplace();
    code.method = method_name(line);
    if (const auto entry = static_cast<int32_t>(line.number()); entry >= 0) code.osr_bci = entry;
    code.level = static_cast<uint32_t>(line.number());
    if (!equals_in_any_case(line.next(), "inline")) return;
    auto& inlined = code.inlined.emplace();
    for (uint64_t left = line.number(); left != 0; --left) {
      const auto depth = static_cast<uint32_t>(line.number()), bci = static_cast<uint32_t>(line.number());
      if (line.has_number()) line.next();  // from JDK 18, whether it was inlined late
      MethodRef method = method_name(line);
      if (depth > (inlined.empty() ? 0 : inlined.back().depth) + 1) throw BadInput("an inlined method has no caller");
      if (depth != 0) inlined.push_back({std::move(method), depth, bci});
    }
  }

  void profile(ReplayLine& line) {
    enum State : uint64_t { empty, immature, mature };
    MethodRef method = method_name(line);
    const uint64_t state = line.number();
    if (state == empty) {
      ++out_.unloaded_profiles;
      return;
    }
    ReplayProfile& profile = out_.profiles.emplace_back();
    profile.method = std::move(method);
    profile.mature = state == mature;
    line.number();  // a mileage, whose meaning varies
    line.expect("orig");
    for (uint64_t left = line.number(); left != 0; --left)
      profile.header.push_back(static_cast<uint8_t>(line.number()));
    line.expect("data");
    for (uint64_t left = line.number(); left != 0; --left) profile.cells.push_back(line.number());

    const auto cell = [&] {
      const uint64_t index = line.number();
      if (index >= profile.cells.size()) throw BadInput(fmt::format("there is no cell {}", index));
      return static_cast<size_t>(index);
    };
    line.expect("oops");
    for (uint64_t left = line.number(); left != 0; --left) {
      profile.classes.push_back({cell(), class_name(line)});
      line.skip_array_properties(left == 1);
    }

    profile.has_extra_data = equals_in_any_case(line.next(), "methods");
    for (uint64_t left = profile.has_extra_data ? line.number() : 0; left != 0; --left) {
      const size_t index = cell();
      const MethodRef root = method_name(line);
      profile.trap_methods.push_back({index, root.signature()});
    }
  }

  ReplayText out_;
  std::map<MethodRef, uint64_t> invocations_;
  std::map<std::string, std::string> hidden_names_;
};

}  // namespace

ReplayText parse_replay_text(std::string_view text) {
  text = without_bom(text);
  ReplayParser parser;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    try {
      parser.parse(ReplayLine{line});
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("line {}: {}", number, error.what()));
    }
  }
  return parser.finish();
}

}  // namespace mda::hotspot
