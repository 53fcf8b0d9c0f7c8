// Code counts only lists of classes. Which specialization served each follows from the list and the instruction.
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/profiling/specializations.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/linker.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/profile/events/specialization.h>

#include <algorithm>

namespace mda::jit {
namespace {

enum class CallSpecialization : uint32_t { direct, monomorphic, bimorphic, megamorphic };
enum class CheckSpecialization : uint32_t { null, exact, subclass, interface, failed };

class JavaClasses final : public ValueClasses {
 public:
  ValueClass class_of(const void* value) const override { return static_cast<const Object*>(value)->klass_address; }
  std::string name_of(ValueClass klass) const override { return class_label(*from_address<Klass>(klass)); }
};

template <class Specialization>
void accept(NodeStatistics& node, Specialization specialization, std::span<const uint32_t> classes, uint64_t count) {
  const std::vector<ValueClass> arguments(classes.begin(), classes.end());
  node.accept_executions(static_cast<uint32_t>(specialization), arguments, count);
}

// As in the rows of the MDO, the first two receiver classes have a place of their own, and all later ones share one.
void add_call(SpecializationStatistics& statistics, const JavaMethod& method, const Instruction& at,
              ClassTally& tally) {
  const auto totals = tally.totals();
  if (totals.empty()) return;
  std::optional<MethodRef> target;
  if (at.opcode != Opcode::invokedynamic) {
    const MemberRef named = method.holder->pool().method(at.u2());
    target = {java_class_name(named.class_name), std::string{named.name}, std::string{named.descriptor}};
  }
  NodeStatistics& node = statistics.create_node({"call", {"direct", "monomorphic", "bimorphic", "megamorphic"}},
                                                code_site(method, at.bci), std::move(target));
  bool dispatches = at.opcode == Opcode::invokevirtual || at.opcode == Opcode::invokeinterface;
  if (const JavaMethod* callee =
          dispatches ? peek_method(*method.holder, at.u2(), static_cast<Invoke>(at.opcode)) : nullptr)
    dispatches = !callee->can_bind_statically();

  std::array<uint32_t, 2> rows{};
  const auto dispatch_on = [&](uint32_t receiver) {
    const auto row = std::find_if(rows.begin(), rows.end(), [&](uint32_t k) { return k == receiver || k == 0; });
    if (row == rows.end()) return CallSpecialization::megamorphic;
    *row = receiver;
    return row == rows.begin() ? CallSpecialization::monomorphic : CallSpecialization::bimorphic;
  };
  for (const auto& [classes, count] : totals)
    accept(node, dispatches ? dispatch_on(classes[0]) : CallSpecialization::direct, classes, count);
}

// `wanted` is null if the instruction names a class that cannot be resolved.
CheckSpecialization outcome_of_check(Klass* actual, Klass* wanted) {
  if (actual == nullptr) return CheckSpecialization::null;
  if (actual == wanted) return CheckSpecialization::exact;
  if (wanted == nullptr || !is_subtype(*actual, *wanted)) return CheckSpecialization::failed;
  return wanted->is_interface() ? CheckSpecialization::interface : CheckSpecialization::subclass;
}

void add_type_check(SpecializationStatistics& statistics, const JavaMethod& method, const Instruction& at,
                    ClassTally& tally) {
  NodeStatistics& node = statistics.create_node({"type_check", {"null", "exact", "subclass", "interface", "failed"}},
                                                code_site(method, at.bci));
  for (const auto& [classes, count] : tally.totals()) {
    Klass* wanted =
        at.opcode == Opcode::aastore ? from_address<Klass>(classes[1])->element : peek_class(*method.holder, at.u2());
    accept(node, outcome_of_check(from_address<Klass>(classes[0]), wanted), classes, count);
  }
}

}  // namespace

SpecializationProfile specialization_profile(const SiteCounters& counters) {
  const JavaClasses classes;
  SpecializationStatistics statistics{classes};
  for (const auto& [place, tally] : counters.tallies) {
    const JavaMethod& method = *place.first;
    const Instruction at = decode(method.code.bytes, place.second);
    if (opcode_info(at.opcode).record == Kind::type_check)
      add_type_check(statistics, method, at, *tally);
    else
      add_call(statistics, method, at, *tally);
  }
  return statistics.profile();
}

}  // namespace mda::jit
