// JSON punctuation and escaping. The two outer levels get a line for each item, which keeps reports fit for grep.
#include <mda/layout/utf8.h>
#include <mda/profile/report/json.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace mda {
namespace {

constexpr auto json_plain_bytes = [] {
  std::array<bool, 256> plain{};
  for (size_t c = ' '; c <= '~'; ++c) plain[c] = c != '"' && c != '\\' && c != '<';
  return plain;
}();

void write_json_string(Output& out, std::string_view text) {
  out.write("\"");
  while (true) {
    size_t plain = 0;
    while (plain < text.size() && json_plain_bytes[static_cast<unsigned char>(text[plain])]) ++plain;
    out.write(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) break;

    const auto [value, size] = first_code_point(text);
    const char32_t c = value.value_or(0xfffd);
    text.remove_prefix(size);
    // Only these can end or derail a <script> element, so <init> stays readable.
    const bool opens_markup = c == '<' && !text.empty() && std::string_view{"/!sS"}.find(text[0]) != text.npos;
    if (acts_on_display(c) || opens_markup) {
      out.print("\\u{:04x}", static_cast<uint32_t>(c));
    } else {
      std::string character = c == '"' || c == '\\' ? "\\" : "";
      append_utf8(character, c);
      out.write(character);
    }
  }
  out.write("\"");
}

template <typename Number>
std::string_view to_digits(std::array<char, 32>& buffer, Number number) {
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr};
}

}  // namespace

void Json::separate() {
  if (needs_comma_) out_.write(depth_ == 1 ? ",\n " : ",");
  needs_comma_ = true;
}

Json& Json::key(std::string_view name) {
  value(name);
  out_.write(":");
  needs_comma_ = false;
  return *this;
}

Json& Json::value(std::string_view text) {
  separate();
  write_json_string(out_, text);
  return *this;
}

Json& Json::literal(std::string_view text) {
  separate();
  out_.write(text);
  return *this;
}

Json& Json::value(double number) {
  std::array<char, 32> buffer;
  return literal(std::isfinite(number) ? to_digits(buffer, number) : "null");
}

Json& Json::signed_number(int64_t number) {
  std::array<char, 32> buffer;
  return literal(to_digits(buffer, number));
}

Json& Json::unsigned_number(uint64_t number) {
  std::array<char, 32> buffer;
  return literal(to_digits(buffer, number));
}

void Json::open(char bracket) {
  separate();
  if (depth_ == 2 && bracket == '{') out_.write("\n  ");
  out_.write({&bracket, 1});
  ++depth_;
  needs_comma_ = false;
}

Json& Json::close(char bracket) {
  out_.write({&bracket, 1});
  needs_comma_ = --depth_ > 0;
  if (depth_ == 0) out_.write("\n");
  return *this;
}

}  // namespace mda
