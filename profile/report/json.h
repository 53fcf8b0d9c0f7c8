// Streams JSON, so that a report of 50,000 methods never stands in memory as a tree.
#pragma once

#include <mda/profile/report/output.h>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mda {

//   Json json{out};
//   json.object([&] {
//     json.field("schema", 1).field("line", method.line_at(bci));  // an empty optional is null
//     json.array("rows", [&] { for (int row : rows) json.value(row); });
//   });
//
// The output is valid UTF-8 and safe on a terminal and inside a <script> element, whatever the strings hold.
class Json {
 public:
  explicit Json(Output& out) : out_(out) {}

  Json& key(std::string_view name);
  Json& value(std::string_view text);
  Json& value(const char* text) { return value(std::string_view{text}); }
  Json& value(bool truth) { return literal(truth ? "true" : "false"); }
  Json& value(double number);  // null unless finite
  Json& value(std::nullopt_t) { return literal("null"); }
  Json& value(std::signed_integral auto number) { return signed_number(number); }
  Json& value(std::unsigned_integral auto number) { return unsigned_number(number); }
  template <typename T>
  Json& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : value(std::nullopt);
  }
  Json& field(std::string_view name, const auto& content) { return key(name).value(content); }

  Json& object(std::invocable auto&& members) { return open('{'), members(), close('}'); }
  Json& array(std::invocable auto&& elements) { return open('['), elements(), close(']'); }
  Json& object(std::string_view name, std::invocable auto&& members) { return key(name).object(members); }
  Json& array(std::string_view name, std::invocable auto&& elements) { return key(name).array(elements); }

 private:
  Json& literal(std::string_view text);
  Json& signed_number(int64_t number);
  Json& unsigned_number(uint64_t number);
  void separate();
  void open(char bracket);
  Json& close(char bracket);

  Output& out_;
  uint32_t depth_ = 0;
  bool needs_comma_ = false;
};

}  // namespace mda
