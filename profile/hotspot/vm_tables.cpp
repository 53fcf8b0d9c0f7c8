// Reads the tables that HotSpot exports for its serviceability agent.
#include <fmt/core.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/hotspot/vm_tables.h>

namespace mda::hotspot {
namespace {

constexpr uint64_t max_table_rows = 1u << 14;
constexpr uint64_t max_vm_object_size = 1u << 20;

// One table. Exported variables give its address, its stride and the place of each column.
class ExportedTable {
 public:
  ExportedTable(Reader& reader, const Symbols& symbols, std::string_view name)
      : reader_(reader), symbols_(symbols), name_(name) {}

  uint64_t column(std::string_view column) const { return reader_.u64(variable(fmt::format("Entry{}Offset", column))); }
  std::string text(Address cell) const {
    const Address text = reader_.word(cell);
    return text == 0 ? "" : reader_.c_string(text);
  }
  // A row whose first column is null ends the table.
  void for_each_row(uint64_t first_column, const std::function<void(Address)>& visit) const {
    const uint64_t stride = reader_.u64(variable("EntryArrayStride"));
    Address row = reader_.word(variable("s"));
    for (uint64_t i = 0; reader_.word(row + first_column) != 0; ++i, row += stride) {
      if (i == max_table_rows) throw UnknownLayout(fmt::format("gHotSpotVM{}s has no end", name_));
      visit(row);
    }
  }

 private:
  Address variable(std::string_view suffix) const {
    const std::string symbol = fmt::format("gHotSpotVM{}{}", name_, suffix);
    const auto found = symbols_.find(symbol);
    if (found == symbols_.end())
      throw Unsupported(fmt::format("not a HotSpot JVM with serviceability tables: libjvm.so has no {}", symbol));
    return found->second;
  }

  Reader& reader_;
  const Symbols& symbols_;
  std::string_view name_;
};

template <typename T>
std::optional<T> look_up(const VmTables::ByName<T>& map, std::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? std::nullopt : std::optional{found->second};
}

template <typename T>
T required(std::optional<T> value, std::string_view name) {
  if (!value) throw UnknownLayout(fmt::format("its tables lack {}", name));
  return *value;
}

// In the order of JVMFlag's type numbers, which replaced the type names in JDK 16.
constexpr std::string_view integer_flag_types[] = {"bool", "int", "uint", "intx", "uintx", "uint64_t", "size_t"};

std::optional<int64_t> read_flag_value(Reader& reader, Address value, std::string_view type) {
  if (type == "bool") return reader.u8(value) != 0;
  if (type == "int") return reader.s32(value);
  if (type == "uint") return reader.u32(value);
  if (type == "intx") return reader.word_size() == 8 ? static_cast<int64_t>(reader.u64(value)) : reader.s32(value);
  if (type == "uintx" || type == "size_t") return saturate<int64_t>(reader.word(value));
  if (type == "uint64_t") return saturate<int64_t>(reader.u64(value));
  return std::nullopt;
}

}  // namespace

UnknownLayout::UnknownLayout(std::string_view check)
    : Unsupported(fmt::format("this JDK's layout is not one that mda knows (JDK 8 to 28): {}", check)) {}

VmTables::VmTables(Reader& reader, const Library& libjvm) {
  const Symbols symbols = exported_symbols(reader, libjvm, "gHotSpotVM");

  const ExportedTable fields{reader, symbols, "Struct"};
  const uint64_t owner = fields.column("TypeName"), field = fields.column("FieldName");
  const uint64_t type = fields.column("TypeString"), is_static = fields.column("IsStatic");
  const uint64_t offset = fields.column("Offset"), address = fields.column("Address");
  fields.for_each_row(owner, [&](Address row) {
    const bool static_field = reader.u32(row + is_static) != 0;
    fields_.emplace(fields.text(row + owner) + "::" + fields.text(row + field),
                    Field{fields.text(row + type), static_field,
                          static_field ? reader.word(row + address) : reader.u64(row + offset)});
  });

  const ExportedTable types{reader, symbols, "Type"};
  const uint64_t type_name = types.column("TypeName"), size = types.column("Size");
  types.for_each_row(type_name, [&](Address row) {
    if (const uint64_t bytes = reader.u64(row + size); bytes < max_vm_object_size)
      sizes_.emplace(types.text(row + type_name), static_cast<uint32_t>(bytes));
  });

  for (const bool wide : {false, true}) {
    const ExportedTable constants{reader, symbols, wide ? "LongConstant" : "IntConstant"};
    const uint64_t name = constants.column("Name"), value = constants.column("Value");
    constants.for_each_row(name, [&](Address row) {
      constants_.emplace(constants.text(row + name),
                         wide ? saturate<int32_t>(reader.u64(row + value)) : reader.s32(row + value));
    });
  }
}

std::optional<uint32_t> VmTables::find_offset(std::string_view field) const {
  const auto found = look_up(fields_, field);
  if (!found || found->is_static || found->place >= max_vm_object_size) return std::nullopt;
  return static_cast<uint32_t>(found->place);
}

std::optional<Address> VmTables::find_address(std::string_view static_field) const {
  const auto found = look_up(fields_, static_field);
  return found && found->is_static ? std::optional{found->place} : std::nullopt;
}

std::string_view VmTables::type_of(std::string_view field) const {
  const auto found = fields_.find(field);
  return found == fields_.end() ? std::string_view{} : found->second.type;
}

std::optional<uint32_t> VmTables::find_size(std::string_view type) const { return look_up(sizes_, type); }
std::optional<int32_t> VmTables::constant(std::string_view name) const { return look_up(constants_, name); }
uint32_t VmTables::offset(std::string_view field) const { return required(find_offset(field), field); }
Address VmTables::address(std::string_view field) const { return required(find_address(field), field); }
uint32_t VmTables::size(std::string_view type) const { return required(find_size(type), type); }

VmTables::ByName<int64_t> VmTables::read_flags(Reader& reader) const {
  const std::string flag = find_size("JVMFlag") ? "JVMFlag" : "Flag";  // renamed in JDK 11
  const uint32_t name = offset(flag + "::_name"), value = offset(flag + "::_addr"), type = offset(flag + "::_type");
  const bool types_are_numbered = type_of(flag + "::_type") == "int";
  const uint64_t count = reader.word(address(flag + "::numFlags")), stride = size(flag);
  if (count > max_table_rows) throw UnknownLayout("its flag table has no end");

  ByName<int64_t> flags;
  Address row = reader.word(address(flag + "::flags"));
  for (uint64_t i = 0; i < count && reader.word(row + name) != 0; ++i, row += stride) {
    std::string type_name;
    if (!types_are_numbered)
      type_name = reader.c_string(reader.word(row + type));
    else if (const uint32_t number = reader.u32(row + type); number < std::size(integer_flag_types))
      type_name = integer_flag_types[number];
    if (const auto setting = read_flag_value(reader, reader.word(row + value), type_name))
      flags.emplace(reader.c_string(reader.word(row + name)), *setting);
  }
  return flags;
}

}  // namespace mda::hotspot
