// The public face of the JIT.
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/engine/machine.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/engine/supervisor.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/launch/launcher.h>
#include <mda/jit/runtime/routines/processor.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/tiering/policies.h>

#include <algorithm>

namespace mda::jit {
namespace {

constexpr size_t smallest_code_cache = 256 << 10;

VmOptions with_defaults(VmOptions options) {
  if (!options.policy) options.policy = std::make_shared<tiering::HotSpotPolicy>();
  if (!options.print) options.print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  if (options.code_cache_bytes < smallest_code_cache || options.code_cache_bytes > VmOptions::largest_code_cache)
    throw UsageError("the code cache must have from 256 KiB to 256 MiB");
  if (options.type_profile_width > max_profile_width) throw UsageError("TypeProfileWidth must be from 0 to 8");
  set_type_profile_width(options.type_profile_width);
  choose_instructions(options.allows_avx512);
  return options;
}

std::vector<JavaMethod*> methods_to_compile(Runtime& runtime, std::string_view module_or_glob) {
  std::vector<std::string> names = runtime.jdk().class_names(module_or_glob);
  const bool is_module = !names.empty();
  if (!is_module) {
    names.push_back(slashed(std::string{module_or_glob.substr(0, module_or_glob.find("::"))}));
  }
  std::vector<JavaMethod*> methods;
  for (const std::string& name : names) {
    Klass& klass = runtime.classes().load(name);
    for (JavaMethod& method : klass.methods)
      if (method.native == nullptr && !method.code.bytes.empty() &&
          (is_module || method_matches(module_or_glob, klass.java_name(), method.name, method.descriptor)))
        methods.push_back(&method);
  }
  return methods;
}

}  // namespace

Vm::Vm(VmOptions options) : machine_(std::make_unique<Machine>(with_defaults(std::move(options)))) {}
Vm::~Vm() = default;

Exit Vm::run_main(std::string_view main_class, std::span<const std::string> arguments) {
  const std::string& jar = machine_->options.runtime.jar;
  machine_->command = jar.empty() ? main_class : jar;
  std::string command = *machine_->command;
  for (const std::string& argument : arguments) command += ' ' + argument;
  machine_->runtime.add_property("sun.java.command", std::move(command));
  return supervise(*machine_, [&] { return launch(jar.empty() ? main_class : machine_->jar_main_class, arguments); });
}

Exit Vm::compile_all(std::string_view module_or_glob) {
  return supervise(*machine_, [&] {
    const VmLock lock;
    const std::vector<JavaMethod*> methods = methods_to_compile(machine_->runtime, module_or_glob);
    TierControl& tiers = machine_->tiers;
    machine_->compiler.statistics = {};
    for (JavaMethod* method : methods) {
      MethodRecord& record = tiers.record_for(*method);
      // With no profile to go by, a guess would leave most of the method out.
      record.may_guess = false;
      tiers.compile(*method, machine_->options.tiers == Tiers::tiered ? CodeKind::optimized : CodeKind::first);
    }
    return 0;
  });
}

Snapshot Vm::snapshot() { return take_snapshot(*machine_); }
std::vector<uint8_t> Vm::encoded_snapshot() { return take_encoded_snapshot(*machine_); }
CompilerStatistics Vm::statistics() const {
  const VmLock lock;
  return machine_->compiler.statistics;
}
uint64_t Vm::allocated_bytes() const { return machine_->runtime.heap().allocated_bytes(); }

std::optional<uint64_t> Vm::removed_bytes() {
  if (!machine_->options.allocations) return std::nullopt;
  uint64_t bytes = 0;
  threads().stop_the_world([&] {
    machine_->publish_counts();
    bytes = AllocationTracker::removed_bytes(machine_->compiler.site_counters) - machine_->transfers.materialized_bytes;
  });
  return bytes;
}

}  // namespace mda::jit
