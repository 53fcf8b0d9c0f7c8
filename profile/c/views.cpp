// The half of the C API that reads: views of profiles, from a running VM or from a snapshot.
#include <mda/profile/c/objects.h>
#include <mda/profile/source.h>

struct mda_view {
  mda_view(mda::Method copy, const mda::Layout& layout, const mda::tiering::Thresholds& thresholds)
      : method(std::move(copy)), mdo(method.mdo, layout), advisor(thresholds) {
    mda::c_api::for_each_site(mdo, [&](const mda::Record& record, uint32_t bci) {
      records.push_back(record);
      bcis.push_back(bci);
    });
    if (!method.mature && mdo.invocations()) method.mature = advisor.is_mature(mdo);
  }

  const mda::Record& record(int32_t index) const { return mda::c_api::item_at(records, index, "records"); }

  mda::Method method;
  mda::MethodData mdo;
  mda::tiering::Advisor advisor;
  std::vector<mda::Record> records;
  std::vector<uint32_t> bcis;
};

struct mda_snapshot {
  mda::Snapshot contents;
  mda::tiering::Thresholds thresholds = mda::tiering::Thresholds::from_flags(contents.flags);
};

using namespace mda;
using namespace mda::c_api;

mda_view* mda_view_new(const mda_profile* profile) {
  return guarded([&] { return new mda_view{profile->copy(), profile->vm.layout, profile->vm.policy->thresholds()}; });
}

void mda_view_free(mda_view* view) { delete view; }

void mda_view_summary(const mda_view* view, mda_summary* summary) {
  const Method& method = view->method;
  *summary = {.class_name = method.class_name.c_str(),
              .name = method.name.c_str(),
              .descriptor = method.descriptor.c_str(),
              .invocations = method.invocations.value_or(MDA_UNKNOWN),
              .backedges = method.backedges.value_or(MDA_UNKNOWN),
              .level = method.level ? *method.level : MDA_UNKNOWN,
              .record_count = static_cast<uint32_t>(view->records.size()),
              .mature = method.mature ? *method.mature : -1};
}

int32_t mda_view_find(const mda_view* view, uint32_t bci) {
  return guarded([&] { return index_of_bci(view->bcis, bci); });
}

int mda_view_record(const mda_view* view, int32_t record, mda_record* out) {
  return guarded([&] {
    const Record& found = view->record(record);
    const tiering::TypeGuess guess = view->advisor.types(view->mdo, found);
    *out = {.bci = view->bcis[static_cast<size_t>(record)],
            .kind = static_cast<uint32_t>(plain_kind(found.kind())),
            .way_count = way_count(found.kind(), found.cell_count()),
            .type_count = found.type_entry_count(),
            .receiver_count = guess.types.size,
            .null_seen = found.null_seen() == TriState::yes,
            .has_trapped = static_cast<bool>(found.trap_state()),
            .guards = guess.guards,
            .may_trap_on_miss = guess.on_miss.has_value(),
            .executions = found.execution_count().value_or(MDA_UNKNOWN),
            .other_receivers = guess.types.other.value_or(MDA_UNKNOWN),
            .failed_checks = found.failed_checks().value_or(MDA_UNKNOWN),
            .receivers = {}};
    static_assert(std::extent_v<decltype(out->receivers)> == max_profile_width);
    for (uint32_t i = 0; i < guess.types.size; ++i)
      out->receivers[i] = {guess.types.rows[i].klass, guess.types.rows[i].count};
  });
}

int mda_view_way(const mda_view* view, int32_t record, uint32_t way, mda_way* out) {
  return guarded([&] {
    const Record& found = view->record(record);
    const uint64_t count = found.cell(cell_of_way(found.kind(), found.cell_count(), way));
    *out = {count, view->advisor.never_taken(view->mdo, found, count)};
  });
}

int mda_view_type(const mda_view* view, int32_t record, uint32_t index, mda_type* out) {
  return guarded([&] {
    const TypeEntry entry = view->record(record).type_entry(index);
    *out = {entry.many_seen ? 0 : entry.klass, !entry.slot, entry.null_seen, entry.many_seen};
  });
}

int64_t mda_view_deopts(const mda_view* view, const char* reason) {
  return guarded([&] { return static_cast<int64_t>(tiering::traps_in_method(view->mdo, reason_named(reason))); });
}

int mda_view_may_guess(const mda_view* view, uint32_t bci, const char* reason) {
  return guarded([&]() -> int { return view->advisor.may_guess(view->mdo, bci, reason_named(reason)); });
}

mda_snapshot* mda_snapshot_open(const char* source) {
  return guarded([&] { return new mda_snapshot{open_source(source)}; });
}

void mda_snapshot_free(mda_snapshot* snapshot) { delete snapshot; }

size_t mda_snapshot_method_count(const mda_snapshot* snapshot) { return snapshot->contents.methods.size(); }

mda_view* mda_snapshot_view(const mda_snapshot* snapshot, size_t method) {
  return guarded([&] {
    const Method& found = item_at(snapshot->contents.methods, saturate<int64_t>(method), "methods");
    return new mda_view{found, snapshot->contents.layout, snapshot->thresholds};
  });
}

const char* mda_snapshot_class_name(const mda_snapshot* snapshot, uint64_t klass) {
  return guarded([&] {
    const auto found = snapshot->contents.classes.find(klass);
    if (found == snapshot->contents.classes.end()) throw Error("the snapshot has no name for this class");
    return found->second.c_str();
  });
}
