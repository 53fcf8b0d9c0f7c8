// Writes and parses Harpoon's allocation results and their numbering.
#include <fmt/format.h>
#include <mda/layout/error.h>
#include <mda/layout/utf8.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/events/harpoon.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace mda::harpoon {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view numbering_header = "id class method descriptor bci line type";
constexpr std::string_view numbering_end = "end";
constexpr std::string_view no_value = "-";

// Yields the lines of a text that are not blank, and words each error with the line that it is about.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(without_bom(text)) {
    if (looks_like_utf16(text)) throw BadInput(std::string{utf16_advice});
  }

  std::optional<std::string_view> next() {
    while (!rest_.empty()) {
      const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line.size());
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
      ++number_;
      if (const size_t first = line.find_first_not_of(blanks); first != std::string_view::npos)
        return line.substr(first, line.find_last_not_of(blanks) + 1 - first);
    }
    return std::nullopt;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw BadInput(fmt::format("line {}: {}", std::max<size_t>(number_, 1), problem));
  }

  // For a line that ends as it should, but starts with something else.
  [[noreturn]] void fail_for_prefix(std::string_view prefix) const {
    fail(fmt::format("the line starts with {:?}, as if pasted from a log or a mail: remove that from each line",
                     prefix.substr(0, longest_quote)));
  }

  template <class Number>
  Number decimal(std::string_view word) const {
    Number value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc{} && end == word.data() + word.size()) return value;
    fail(fmt::format("{:?} is {}", word.substr(0, longest_quote),
                     error == std::errc::result_out_of_range ? "too large" : "not an unsigned decimal number"));
  }

 private:
  static constexpr size_t longest_quote = 40;
  std::string_view rest_;
  size_t number_ = 0;
};

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (size_t at = 0; (at = line.find_first_not_of(blanks, at)) != std::string_view::npos; at += words.back().size())
    words.push_back(line.substr(at, line.find_first_of(blanks, at) - at));
  return words;
}

bool has_words(std::string_view line, std::string_view expected) {
  const auto found = words_of(line), wanted = words_of(expected);
  return std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), equals_in_any_case);
}

// A JVM name may hold blanks and line ends, which are written as %XX.
std::string name_to_word(std::string_view name) {
  if (name.empty()) return std::string{no_value};
  std::string word;
  for (const char each : name) {
    const auto byte = static_cast<uint8_t>(each);
    if (byte <= ' ' || each == '%' || name == no_value)
      word += fmt::format("%{:02X}", byte);
    else
      word += each;
  }
  return word;
}

std::string word_to_name(std::string_view word, const Lines& lines) {
  std::string name;
  for (size_t i = 0; i < word.size() && word != no_value; ++i) {
    auto byte = static_cast<uint8_t>(word[i]);
    if (byte == '%') {
      const char* digits = word.data() + i + 1;
      if (word.size() - i < 3 || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
        lines.fail("a % in a name must be followed by two hexadecimal digits");
      i += 2;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

AllocationSite parse_site(std::string_view line, size_t id, const Lines& lines) {
  const auto words = words_of(line);
  if (words.size() != 7)
    lines.fail(fmt::format("expected \"{}\", but found {} fields", numbering_header, words.size()));
  if (lines.decimal<size_t>(words[0]) != id) lines.fail(fmt::format("expected id {}, but found {}", id, words[0]));
  const auto name = [&](size_t i) { return word_to_name(words[i], lines); };
  CodeSite site{{name(1), name(2), name(3)}, lines.decimal<uint32_t>(words[4]), std::nullopt};
  if (words[5] != no_value) site.line = lines.decimal<uint32_t>(words[5]);
  return {std::move(site), name(6)};
}

// True if the values read as counts, each followed by its objects' bytes.
bool alternates_count_and_bytes(std::span<const uint64_t> values) {
  constexpr uint64_t smallest_object = 4;
  for (size_t i = 0; i + 1 < values.size(); i += 2) {
    const uint64_t count = values[i], bytes = values[i + 1];
    if (count == 0 ? bytes != 0 : bytes / smallest_object < count) return false;
  }
  return true;
}

template <class Parse>
auto parse_file(const std::string& path, Parse parse) {
  const std::string text = read_file(path, max_file_size);
  return with_context(path, [&] { return parse(text); });
}

}  // namespace

std::string format_results(const AllocationProfile& profile) {
  const bool has_bytes = total_allocations(profile).bytes.has_value();
  std::string text = fmt::format("{}\n", profile.sites.size());
  for (const SiteAllocations& site : profile.sites)
    text += has_bytes ? fmt::format("{}\n{}\n", site.count, site.bytes.value_or(0)) : fmt::format("{}\n", site.count);
  return text;
}

std::string format_numbering(const AllocationProfile& profile) {
  std::string text = fmt::format("{}\n", numbering_header);
  for (size_t id = 0; id < profile.sites.size(); ++id) {
    const auto& [site, type] = profile.sites[id].where;
    text += fmt::format("{} {} {} {} {} {} {}\n", id, name_to_word(site.method.class_name),
                        name_to_word(site.method.name), name_to_word(site.method.descriptor), site.bci,
                        site.line ? std::to_string(*site.line) : std::string{no_value}, name_to_word(type));
  }
  return fmt::format("{}{}\n", text, numbering_end);
}

std::vector<AllocationSite> parse_numbering(std::string_view text) {
  Lines lines{text};
  const std::string_view first = lines.next().value_or("");
  if (first.size() > numbering_header.size() && first.ends_with(numbering_header))
    lines.fail_for_prefix(first.substr(0, first.size() - numbering_header.size()));
  if (!has_words(first, numbering_header))
    lines.fail(fmt::format("a numbering file begins with \"{}\"", numbering_header));
  std::vector<AllocationSite> sites;
  while (const auto line = lines.next()) {
    if (has_words(*line, numbering_end)) {
      if (lines.next()) lines.fail(fmt::format("there is text after \"{}\"", numbering_end));
      return sites;
    }
    sites.push_back(parse_site(*line, sites.size(), lines));
  }
  lines.fail(fmt::format("the file is cut: it stops without \"{}\"", numbering_end));
}

AllocationProfile parse_results(std::string_view text, std::span<const AllocationSite> numbering, Form form) {
  Lines lines{text};
  const auto first = lines.next();
  if (!first) lines.fail("the file is empty: it should begin with the number of sites");
  const size_t sites = numbering.size();
  if (const size_t last = first->find_last_not_of("0123456789");
      last != std::string_view::npos && first->substr(last + 1) == std::to_string(sites) && (*first)[last] != '-')
    lines.fail_for_prefix(first->substr(0, last + 1));
  if (const auto claimed = lines.decimal<uint64_t>(*first); claimed != sites)
    lines.fail(fmt::format("the results are for {} sites, but the numbering has {}", claimed, sites));

  const size_t most = form == Form::counts_only ? sites : 2 * sites;
  std::vector<uint64_t> values;
  while (const auto line = lines.next()) {
    values.push_back(lines.decimal<uint64_t>(*line));
    if (values.size() > most) lines.fail(fmt::format("{} sites need only {} values", sites, most));
  }
  if (form == Form::detect && values.size() == sites && sites != 0) {
    if (alternates_count_and_bytes(values))
      lines.fail("the file is either cut in half or holds counts only; if it is whole, give its form as counts-only");
    form = Form::counts_only;
  } else if (values.size() != most) {
    lines.fail(fmt::format("the file is cut: {} sites need {} values, but it has {}", sites, most, values.size()));
  }

  AllocationProfile profile;
  for (size_t id = 0; id < sites; ++id) {
    if (form == Form::counts_only)
      profile.sites.push_back({numbering[id], values[id], std::nullopt});
    else
      profile.sites.push_back({numbering[id], values[2 * id], values[2 * id + 1]});
  }
  return profile;
}

std::string numbering_path(const std::string& results_path) { return results_path + ".numbering"; }

void write_files(const AllocationProfile& profile, const std::string& results_path) {
  write_file(numbering_path(results_path), format_numbering(profile));
  write_file(results_path, format_results(profile));
}

AllocationProfile read_files(const std::string& results_path, const std::string& numbering_path, Form form) {
  const auto numbering = parse_file(numbering_path, parse_numbering);
  return parse_file(results_path, [&](std::string_view text) { return parse_results(text, numbering, form); });
}

}  // namespace mda::harpoon
