// What makes a class or a method the same in two runs: names without addresses, and the shape of the code.
#pragma once

#include <mda/profile/snapshot/description.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace mda::analysis {

// Drops a hidden class's address and a lambda's serial number: Foo$$Lambda$14/0x7f01 becomes Foo$$Lambda.
std::string_view without_address(std::string_view class_name);

// Names that are the same in every run. A lambda's class is named for the method that it calls, as in
// Foo$$Lambda/lambda$main$0, if the snapshot holds its code. The snapshot must outlive this.
class StableNames {
 public:
  explicit StableNames(const Snapshot& snapshot);
  std::string_view of(std::string_view class_name) const;

 private:
  std::unordered_map<std::string_view, std::string> lambdas_;
};

// False only if two stable names are surely of different classes: a lambda whose code is unknown may be any other.
bool may_be_same_class(std::string_view a, std::string_view b);

// Hashes of a method's code that do not depend on the order of its constant pool.
struct CodeShape {
  uint64_t records = 0;
  std::optional<uint64_t> instructions, references;  // empty where the source lacks them

  static CodeShape of(const Snapshot& snapshot, const Method& method);
  bool fits(const CodeShape& other) const;  // all that both hold is equal
  uint64_t digest() const;                  // of all three
};

// Whether two methods of one shape load the same constants, as far as both sources know them.
bool constants_agree(const Method& a, const Method& b);

}  // namespace mda::analysis
