// What a HotSpot VM says about itself: the gHotSpotVM* tables of fields, types and constants, and its flags.
#pragma once

#include <mda/profile/hotspot/loaded_library.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mda::hotspot {

// The VM is not one that mda can read. The message says which check failed.
struct UnknownLayout : Unsupported {
  explicit UnknownLayout(std::string_view check);
};

class VmTables {
 public:
  template <typename T>
  using ByName = std::map<std::string, T, std::less<>>;

  VmTables(Reader& reader, const Library& libjvm);

  // Fields are named as in "Method::_code". Each getter has a form that throws UnknownLayout and one that may be empty.
  std::optional<uint32_t> find_offset(std::string_view field) const;
  uint32_t offset(std::string_view field) const;
  std::optional<Address> find_address(std::string_view static_field) const;
  Address address(std::string_view static_field) const;
  std::optional<uint32_t> find_size(std::string_view type) const;
  uint32_t size(std::string_view type) const;
  std::string_view type_of(std::string_view field) const;  // empty if not stated
  std::optional<int32_t> constant(std::string_view name) const;
  const ByName<int32_t>& constants() const { return constants_; }

  // The boolean and integer flags.
  ByName<int64_t> read_flags(Reader& reader) const;

 private:
  struct Field {
    std::string type;
    bool is_static;
    uint64_t place;  // an address if static, else an offset
  };

  ByName<Field> fields_;
  ByName<uint32_t> sizes_;
  ByName<int32_t> constants_;
};

}  // namespace mda::hotspot
