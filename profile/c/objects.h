// What the C API's opaque types are, and how an exception becomes its error.
#pragma once

#include <mda/profile/c/mda.h>
#include <mda/profile/shared_method_data.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/tiering/advisor.h>

#include <atomic>
#include <list>
#include <memory>

struct mda_profile {
  mda_profile(mda_vm& owner, mda::Method description, std::vector<uint8_t> bytes, size_t code_size);

  mda::Method copy() const;

  mda_vm& vm;
  const mda::Method method;  // with no MDO
  const uint32_t bytecode_size;
  std::vector<uint8_t> memory;
  mda::SharedMethodData mdo;
  std::vector<mda::SharedMethodData::Site> sites;
  std::vector<uint32_t> bcis;  // of the sites
  std::atomic<uint32_t> level = mda::tiering::profiled;
  std::atomic<bool> barred = false;
  std::list<mda_profile>::iterator place;  // in the VM's list
};

struct mda_vm {
  std::string name;
  mda::Layout layout;
  std::unique_ptr<const mda::tiering::Policy> policy;

  mutable std::mutex mutex;  // for the rest
  std::list<mda_profile> profiles;
  std::unordered_map<uint64_t, std::string> classes;
};

namespace mda::c_api {

void set_last_error(const char* message) noexcept;

// Returns what `work` does, or 0 for nothing; if it throws, null or -1.
template <class Work>
auto guarded(Work work) noexcept {
  using Result = std::conditional_t<std::is_void_v<decltype(work())>, int, decltype(work())>;
  try {
    if constexpr (std::is_void_v<decltype(work())>)
      return work(), 0;
    else
      return work();
  } catch (const std::exception& error) {
    set_last_error(error.what());
  }
  if constexpr (std::is_pointer_v<Result>)
    return Result{nullptr};
  else
    return Result{-1};
}

template <class Item>
const Item& item_at(const std::vector<Item>& items, int64_t index, const char* things) {
  if (index < 0 || index >= std::ssize(items))
    throw UsageError(std::to_string(index) + " is not one of the " + std::to_string(items.size()) + " " + things);
  return items[static_cast<size_t>(index)];
}

int32_t index_of_bci(const std::vector<uint32_t>& bcis, uint32_t bci);
DeoptReason reason_named(const char* name);
// A record's ways are the counts that mda_count() adds to.
uint32_t way_count(Kind kind, uint32_t cells);
uint32_t cell_of_way(Kind kind, uint32_t cells, uint32_t way);

// The normal records, and then the parameters if there are any.
template <class Visit>
void for_each_site(const MethodData& mdo, Visit visit) {
  for (const Record& record : mdo.records()) visit(record, record.bci());
  if (const Record parameters = mdo.parameters()) visit(parameters, MDA_PARAMETERS_BCI);
}

}  // namespace mda::c_api
