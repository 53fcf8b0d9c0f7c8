// A VM in C: it builds a profile, counts, tiers up, traps, unloads a class, and reads its own snapshot.
// Usage: c_test FILE.mda
#include <mda/profile/c/mda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s failed; the last error is: %s\n", line, text, mda_last_error());
  exit(1);
}

enum { branch_bci = 2, call_bci = 5, switch_bci = 9, check_bci = 12, circle = 8, square = 16 };

static mda_profile* new_profile(mda_vm* vm) {
  const mda_site sites[] = {{branch_bci, MDA_BRANCH, 0},
                            {call_bci, MDA_VIRTUAL_CALL, 0},
                            {switch_bci, MDA_SWITCH, 2},
                            {check_bci, MDA_TYPE_CHECK, 0}};
  const mda_typed_call typed = {call_bci, 1, 1};
  const mda_method method = {.class_name = "Shapes",
                             .name = "area",
                             .sites = sites,
                             .site_count = 4,
                             .typed_calls = &typed,
                             .typed_call_count = 1,
                             .typed_parameters = 1};
  return mda_profile_new(vm, &method);
}

// Returns the calls that it took to earn level 4.
static uint32_t run_until_hot(mda_profile* profile) {
  const int32_t branch = mda_find_site(profile, branch_bci), call = mda_find_site(profile, call_bci);
  for (uint32_t calls = 1;; ++calls) {
    CHECK(mda_count(profile, branch, 0, 1) == 0);
    CHECK(mda_count(profile, mda_find_site(profile, switch_bci), calls % 2 * 2, 1) == 0);
    CHECK(mda_count_receiver(profile, call, calls % 4 == 0 ? square : circle) == 0);
    CHECK(mda_note_type(profile, call, 1, square) == 0);
    if (mda_count_trigger(profile, MDA_CALL) != 1) continue;
    mda_decision decision;
    CHECK(mda_decide(profile, MDA_CALL, 0, 1, &decision) == 0);
    CHECK(strcmp(decision.why, decision.level == 4 ? "hot" : "not_hot") == 0);
    if (decision.level == 4) return calls;
  }
}

static void check_guesses(const mda_profile* profile) {
  mda_view* view = mda_view_new(profile);
  mda_way way;
  CHECK(mda_view_way(view, mda_view_find(view, branch_bci), 1, &way) == 0 && way.count == 0 && way.never_taken);
  CHECK(mda_view_way(view, mda_view_find(view, switch_bci), 2, &way) == 0 && way.count == 1024 && !way.never_taken);
  mda_record call;
  CHECK(mda_view_record(view, mda_view_find(view, call_bci), &call) == 0);
  CHECK(call.kind == MDA_VIRTUAL_CALL && call.executions == 2048 && call.guards == 2 && call.may_trap_on_miss);
  CHECK(call.receivers[0].klass == circle && call.receivers[0].count == 1536 && call.type_count == 2);
  mda_type result;
  CHECK(mda_view_type(view, mda_view_find(view, call_bci), 1, &result) == 0 && result.is_result &&
        result.klass == square);
  CHECK(mda_view_type(view, mda_view_find(view, call_bci), 2, &result) < 0);
  mda_view_free(view);
}

static uint64_t unload_circle_and_move_the_rest(uint64_t klass, void* distance) {
  return klass == circle ? 0 : klass + *(uint64_t*)distance;
}

static void check_snapshot(const char* path) {
  mda_snapshot* snapshot = mda_snapshot_open(path);
  CHECK(snapshot != NULL && mda_snapshot_method_count(snapshot) == 1 && mda_snapshot_view(snapshot, 1) == NULL);
  mda_view* view = mda_snapshot_view(snapshot, 0);
  mda_summary summary;
  mda_view_summary(view, &summary);
  CHECK(strcmp(summary.name, "area") == 0 && summary.invocations == 1024 && summary.level == 3);
  CHECK(summary.record_count == 5 && summary.mature == 1);
  CHECK(mda_view_deopts(view, "unstable_if") == 1 && mda_view_may_guess(view, branch_bci, "unstable_if") == 0);
  mda_record record;
  CHECK(mda_view_record(view, mda_view_find(view, call_bci), &record) == 0 && record.receiver_count == 1);
  CHECK(record.receivers[0].count == 256);
  CHECK(strcmp(mda_snapshot_class_name(snapshot, record.receivers[0].klass), "Square") == 0);
  CHECK(mda_view_record(view, mda_view_find(view, check_bci), &record) == 0);
  CHECK(record.null_seen && record.failed_checks == 1 && record.executions == MDA_UNKNOWN);
  mda_view_free(view);
  mda_snapshot_free(snapshot);
}

static void check_refusals(mda_vm* vm, mda_profile* profile) {
  const char* setting = "Tier4InvocationTreshold=1";
  CHECK(mda_vm_new("c", "hotspot", &setting, 1) == NULL && strstr(mda_last_error(), "did you mean") != NULL);
  CHECK(mda_find_site(profile, 3) < 0 && strcmp(mda_last_error(), "nothing is counted at bci 3") == 0);
  CHECK(mda_count(profile, -1, 0, 1) < 0 && mda_count(profile, mda_find_site(profile, switch_bci), 3, 1) < 0);
  CHECK(mda_trap(profile, 0, "bad luck", profile) < 0 && mda_decay(profile, 2) < 0);
  CHECK(mda_trap(profile, branch_bci, "none", profile) < 0 && strstr(mda_last_error(), "needs a reason") != NULL);
  CHECK(mda_trap(profile, 65536, "null_check", profile) < 0 && strstr(mda_last_error(), "beyond any method") != NULL);
  CHECK(mda_vm_name_class(vm, 0, "Nothing") < 0 && strcmp(mda_last_error(), "0 is no class") == 0);
  const uint8_t cut_short[] = {0x99, 0};
  const mda_method method = {.class_name = "A", .name = "b", .bytecode = cut_short, .bytecode_size = 2};
  CHECK(mda_profile_new(vm, &method) == NULL && strstr(mda_last_error(), "runs past the end") != NULL);
  CHECK(mda_snapshot_open("missing.mda") == NULL && strstr(mda_last_error(), "missing.mda") != NULL);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const char* setting = "Tier4InvocationThreshold=2000";
  mda_vm* vm = mda_vm_new("c", "hotspot", &setting, 1);
  CHECK(vm != NULL && mda_vm_name_class(vm, circle, "Circle") == 0 && mda_vm_name_class(vm, square, "Square") == 0);
  mda_profile_free(new_profile(vm));
  mda_profile* profile = new_profile(vm);
  CHECK(profile != NULL && mda_count_trigger(profile, MDA_LOOP) == 0 && mda_reset(profile, 0) == 0);

  CHECK(run_until_hot(profile) == 2048);  // the policy is asked every 1,024 calls
  check_guesses(profile);
  CHECK(mda_set_level(profile, 4, 30) == 0 && mda_trap(profile, branch_bci, "unstable_if", NULL) == 1);
  CHECK(mda_set_level(profile, 3, 0) == 0);

  const int32_t cast = mda_find_site(profile, check_bci);
  CHECK(mda_count_receiver(profile, cast, 0) == 0 && mda_count_failed_check(profile, cast) == 0);
  uint64_t distance = 4096;
  CHECK(mda_vm_remap_classes(vm, unload_circle_and_move_the_rest, &distance) == 0 && mda_decay(profile, 0.5) == 0);
  CHECK(mda_vm_write_snapshot(vm, argv[1]) == 0);
  check_snapshot(argv[1]);
  check_refusals(vm, profile);
  mda_vm_free(vm);
  return 0;
}
