// Parses "dontinline,pkg.Foo::bar" and "exclude pkg/Foo.bar(I)I".
#include <mda/profile/hotspot/compile_commands.h>
#include <mda/profile/support/glob.h>

#include <algorithm>

namespace mda::hotspot {

CompileCommands::CompileCommands(AttachedVm& vm) {
  constexpr uint32_t max_arguments = 1u << 16;
  Reader& reader = vm.reader;
  const Address arguments = reader.word(vm.tables.address("Arguments::_jvm_args_array"));
  const uint32_t count = std::min(reader.u32(vm.tables.address("Arguments::_num_jvm_args")), max_arguments);
  for (uint64_t i = 0; i < count; ++i) add(reader.c_string(reader.word(arguments + i * reader.word_size())));
}

void CompileCommands::add(std::string_view argument) {
  constexpr std::string_view option = "-XX:CompileCommand=";
  if (!argument.starts_with(option)) return;
  argument.remove_prefix(option.size());
  const size_t comma = argument.find_first_of(", ");
  std::string command{argument.substr(0, comma)};
  for (char& c : command) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (comma == argument.npos || (command != "dontinline" && command != "exclude")) return;

  const std::string_view pattern = argument.substr(comma + 1), names = pattern.substr(0, pattern.find('('));
  const size_t colons = names.find("::"), split = colons != names.npos ? colons : names.find_last_of("., ");
  if (split == names.npos) return;
  MethodRef& method = patterns_.emplace_back();
  method.class_name = names.substr(0, split);
  std::ranges::replace(method.class_name, '/', '.');
  method.name = names.substr(split + (colons != names.npos ? 2 : 1));
  method.descriptor = std::string{pattern.substr(names.size())} + "*";
}

bool CompileCommands::forbid_inlining(const MethodRef& method) const {
  return std::ranges::any_of(patterns_, [&](const MethodRef& pattern) {
    return glob_matches(pattern.name, method.name) && glob_matches(pattern.class_name, method.class_name) &&
           glob_matches(pattern.descriptor, method.descriptor);
  });
}

}  // namespace mda::hotspot
