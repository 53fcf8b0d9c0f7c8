// White space parts words, except within quotes, which the end of a line closes.
#include <mda/layout/utf8.h>
#include <mda/tools/mdarun/option_words.h>

#include <utility>

namespace mda::run {
namespace {

constexpr std::string_view blanks = " \t\f\r\n", line_ends = "\r\n";

void skip_to(std::string_view& text, size_t position) { text.remove_prefix(std::min(position, text.size())); }

// What follows a backslash. At the end of a line, it joins the next without its indent.
void take_escape(std::string_view& text, std::string& word) {
  constexpr std::string_view letters = "nrtf", meanings = "\n\r\t\f";
  if (line_ends.find(text[0]) != text.npos) return skip_to(text, text.find_first_not_of(blanks));
  word += letters.find(text[0]) != text.npos ? meanings[letters.find(text[0])] : text[0];
  text.remove_prefix(1);
}

}  // namespace

std::vector<std::string> split_option_words(std::string_view text, bool is_file) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (text = without_bom(text); !text.empty();) {
    const char letter = text[0];
    text.remove_prefix(1);
    if (quote != 0 ? is_file && line_ends.find(letter) != text.npos : blanks.find(letter) != text.npos) {
      in_word = false;
      quote = 0;
    } else if (is_file && quote == 0 && letter == '#') {
      skip_to(text, text.find_first_of(line_ends));
    } else {
      if (!std::exchange(in_word, true)) words.emplace_back();
      if (quote != 0 ? letter == quote : letter == '"' || letter == '\'')
        quote = quote != 0 ? '\0' : letter;
      else if (is_file && quote != 0 && letter == '\\' && !text.empty())
        take_escape(text, words.back());
      else
        words.back() += letter;
    }
  }
  return words;
}

}  // namespace mda::run
