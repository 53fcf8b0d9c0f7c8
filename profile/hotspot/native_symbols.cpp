// Reads a library's symbols when the first sample falls in it.
#include <cxxabi.h>
#include <elf.h>
#include <mda/profile/hotspot/native_symbols.h>

#include <algorithm>
#include <cstdlib>

namespace mda::hotspot {
namespace {

// The compiler's copies of a function, as in work.isra.0 and work.cold, count as the function.
std::string plain_function_name(const std::string& symbol) {
  std::string mangled = symbol.substr(0, symbol.find('.'));
  const std::unique_ptr<char, void (*)(void*)> demangled{
      mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free};
  if (!demangled) return mangled;
  std::string name;
  int depth = 0;
  for (const char* c = demangled.get(); *c != '\0' && (depth > 0 || *c != '(' || name.empty()); ++c) {
    depth += *c == '<' || *c == '(';
    if (depth == 0 && *c == ' ' && !name.ends_with("operator"))
      name.clear();  // that was the return type
    else if (depth == 0)
      name += *c;
    depth -= depth > 0 && (*c == '>' || *c == ')');
  }
  return name;
}

}  // namespace

std::vector<NativeSymbols::Symbol> NativeSymbols::read_library(const FilePlace& place, Address pc) const {
  std::vector<Symbol> symbols;
  try {
    const ElfFile elf{place.path};
    const auto code = std::ranges::find_if(elf.segments, [&](const Segment& each) {
      return each.type == PT_LOAD && place.offset - each.offset < each.file_size;
    });
    if (code == elf.segments.end()) return {};
    const auto first = std::ranges::find(elf.segments, uint32_t{PT_LOAD}, &Segment::type);
    const Address header = pc - (place.offset - code->offset) - code->address + first->address - first->offset;
    if (starts_alike(memory_, header, elf.file) != true) return {};
    for_each_symbol(elf.file, STT_FUNC, [&](std::string_view name, uint64_t address, uint64_t size) {
      if (size != 0) symbols.push_back({address - code->address + code->offset, size, std::string{name}});
    });
  } catch (const Error&) {
    return {};
  }
  // Of a function's aliases, the last is used, and the shortest is the public one.
  std::ranges::sort(symbols, {}, [](const Symbol& each) { return std::pair{each.offset, ~each.name.size()}; });
  return symbols;
}

NativeFunction NativeSymbols::at(Address pc) {
  const std::optional<FilePlace> place = memory_.file_at(pc);
  if (!place) return {};
  const auto [entry, is_new] = libraries_.try_emplace(place->path);
  if (is_new) entry->second = read_library(*place, pc);
  NativeFunction function{place->path.substr(place->path.rfind('/') + 1), ""};
  const auto next = std::ranges::upper_bound(entry->second, place->offset, {}, &Symbol::offset);
  if (next != entry->second.begin() && place->offset - next[-1].offset < next[-1].size)
    function.name = plain_function_name(next[-1].name);
  return function;
}

}  // namespace mda::hotspot
