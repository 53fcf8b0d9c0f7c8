// Reads the compile broker's variables, which only the symbol table names.
#include <mda/profile/hotspot/jit_health.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr uint64_t max_queue_length = 1u << 22;

std::optional<uint64_t> private_count(AttachedVm& vm, const std::string& symbol) {
  const std::optional<Address> address = vm.private_symbol(symbol);
  return address ? std::optional<uint64_t>{vm.reader.u32(*address)} : std::nullopt;
}

// A queue holds its name, on JDK 8 a lock, its first, last and first stale task, and then its length.
std::optional<uint64_t> queue_length(AttachedVm& vm, const std::string& symbol) {
  const std::optional<Address> variable = vm.private_symbol(symbol);
  if (!variable) return std::nullopt;
  const Address queue = vm.reader.word(*variable);
  if (queue == 0) return 0;  // that compiler is not in use
  const uint64_t word = vm.reader.word_size(), first = queue + (vm.release == 8 ? 2 : 1) * word;
  const uint64_t length = vm.reader.u32(first + 3 * word);
  const bool is_plausible = length <= (vm.reader.word(first) == 0 ? 1 : max_queue_length);  // one may be on its way
  return is_plausible ? std::optional{length} : std::nullopt;
}

}  // namespace

JitHealth read_health(AttachedVm& vm, const CodeCache& cache) {
  constexpr uint64_t compiling = 1;
  JitHealth health{.code_cache_used = cache.used(), .code_cache_reserved = cache.reserved()};
  // The flag is cleared when the compilers are shut down for good, but not while they wait for room.
  if (vm.flag("UseCompiler") == 0)
    health.compiler_enabled = false;
  else if (const auto state = private_count(vm, "_ZN13CompileBroker24_should_compile_new_jobsE"))
    health.compiler_enabled = *state == compiling;
  else if (cache.used() < cache.reserved() / 4)
    health.compiler_enabled = true;

  health.code_cache_fills = private_count(vm, vm.release == 8 ? "_ZN9CodeCache19_codemem_full_countE"
                                                              : "_ZN13CompileBroker29_total_compiler_stopped_countE");
  // The count leaves out the time that shut the compilers down.
  if (health.compiler_enabled == false &&
      std::ranges::any_of(cache.nmethods(), [](auto& code) { return code.level != 0; }))
    health.code_cache_fills = std::max<uint64_t>(health.code_cache_fills.value_or(0), 1);
  health.compilations = private_count(vm, "_ZN13CompileBroker20_total_compile_countE");
  health.deoptimizations =
      private_count(vm, "_ZN14Deoptimization20_deoptimization_histE");  // its first cell is the total
  const auto c1 = queue_length(vm, "_ZN13CompileBroker17_c1_compile_queueE");
  const auto c2 = queue_length(vm, "_ZN13CompileBroker17_c2_compile_queueE");
  if (c1 && c2) health.queued = *c1 + *c2;
  return health;
}

}  // namespace mda::hotspot
