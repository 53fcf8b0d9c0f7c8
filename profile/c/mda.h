// The C API of mda, in libmda.so: build profiles, count in them, read them, decide from them, and save them.
//
// A function that fails returns NULL or a negative number, and mda_last_error() says why. Any thread may call any
// function at any time, except that an object must not be freed while it is in use. Counting takes no lock, and loses
// no count. Pointers must not be NULL unless a comment allows it. Strings are UTF-8, and are copied.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mda_vm mda_vm;              // a policy, the names of classes, and every live profile
typedef struct mda_profile mda_profile;    // the counts of one method
typedef struct mda_view mda_view;          // a profile at one moment, which never changes
typedef struct mda_snapshot mda_snapshot;  // what was read from a file or from a JVM

#define MDA_UNKNOWN UINT64_MAX  // a count that the source does not hold

// clang-format off
enum mda_kind {
  MDA_BIT = 1, MDA_COUNTER, MDA_JUMP, MDA_TYPE_CHECK, MDA_VIRTUAL_CALL, MDA_RET, MDA_BRANCH, MDA_SWITCH,
  MDA_PARAMETERS = 12
};
// clang-format on
enum mda_trigger { MDA_CALL, MDA_LOOP };

const char* mda_version(void);
const char* mda_last_error(void);  // of this thread, until its next failure

// Building

// `policy` is "hotspot" or "cost-benefit".
mda_vm* mda_vm_new(const char* name, const char* policy,
                   const char* const* settings,  // as "Tier4InvocationThreshold=1000", or "TypeProfileWidth=4"
                   size_t setting_count);
void mda_vm_free(mda_vm* vm);  // and its profiles. Like the other mda_*_free, it takes NULL.

// A class is any number but 0 that fits a pointer. That of an argument or a result must be a multiple of 4.
// Merges and diffs match classes by name, and count one that has none among the unrecorded.
int mda_vm_name_class(mda_vm* vm, uint64_t klass, const char* name);
// For classes that moved or were unloaded: `new_id` returns the new number, or 0. It must not call this API.
int mda_vm_remap_classes(mda_vm* vm, uint64_t (*new_id)(uint64_t klass, void* context), void* context);

typedef struct mda_site {
  uint32_t bci;    // any position in the method, up to 65,535
  uint32_t kind;   // from MDA_BIT to MDA_SWITCH
  uint32_t cases;  // of a switch, without its default
} mda_site;

// The call at a bci also profiles the classes of its first arguments, and then perhaps of its result.
typedef struct mda_typed_call {
  uint32_t bci, arguments, result;
} mda_typed_call;

// Set what is not needed to zero. Lists are by rising bci.
typedef struct mda_method {
  const char *class_name, *name, *descriptor;  // the descriptor may be NULL
  const uint8_t* bytecode;                     // JVM bytecode; if NULL, the sites say what to count
  size_t bytecode_size;                        // may be given with sites too, for the cost-benefit policy
  const mda_site* sites;
  size_t site_count;
  const mda_typed_call* typed_calls;
  size_t typed_call_count;
  uint32_t parameter_slots;
  uint32_t typed_parameters;
} mda_method;

mda_profile* mda_profile_new(mda_vm* vm, const mda_method* method);
void mda_profile_free(mda_profile* profile);  // later snapshots leave it out

// Counting. `site` is what mda_find_site() returned.

#define MDA_PARAMETERS_BCI UINT32_MAX  // stands for the method's parameters
int32_t mda_find_site(const mda_profile* profile, uint32_t bci);

// `way` is 1 for a branch that is taken and 0 for one that is not; for a switch, 0 is the default and 1 the first case.
// Counters and jumps have only way 0.
int mda_count(mda_profile* profile, int32_t site, uint32_t way, uint64_t times);
int mda_count_receiver(mda_profile* profile, int32_t site, uint64_t klass);  // 0 is null
int mda_count_failed_check(mda_profile* profile, int32_t site);
int mda_note_type(mda_profile* profile, int32_t site, uint32_t index, uint64_t klass);  // 0 is null
// Counts a call of the method, or a backedge in it. Returns 1 if it is time to ask mda_decide(), else 0.
int mda_count_trigger(mda_profile* profile, uint32_t trigger);

int mda_decay(mda_profile* profile, double factor);
int mda_reset(mda_profile* profile, int keep_traps);

// Deciding. Levels are HotSpot's: 0 interpreted, 3 profiled, 4 optimized. A profile starts at level 3.

typedef struct mda_decision {
  uint32_t level;   // the present one means stay
  const char* why;  // "hot", "not_hot", "barred", ...
} mda_decision;
// The queue is the optimizing compiler's: the methods that wait, and its threads.
int mda_decide(const mda_profile* profile, uint32_t trigger, uint32_t queue_length, uint32_t compiler_threads,
               mda_decision* decision);
// Says that the method now runs at a level. `ir_size` is that of its optimized code, or 0 to leave it as it is.
int mda_set_level(mda_profile* profile, uint32_t level, uint32_t ir_size);
// A guess failed at a bci of `profile`, in the code of `root`; the two differ under inlining, and NULL stands for
// `profile`. `reason` is HotSpot's name for it, such as "unstable_if" or "class_check". Returns 1 if the code must be
// dropped, which mda_set_level() then reports; else 0.
int mda_trap(mda_profile* profile, uint32_t bci, const char* reason, mda_profile* root);

// Reading

mda_view* mda_view_new(const mda_profile* profile);  // free it before the mda_vm
void mda_view_free(mda_view* view);

typedef struct mda_summary {
  const char *class_name, *name, *descriptor;  // as long as the view lives
  uint64_t invocations, backedges, level;      // each may be MDA_UNKNOWN
  uint32_t record_count;
  int32_t mature;  // 1, 0, or -1 if unknown
} mda_summary;
void mda_view_summary(const mda_view* view, mda_summary* summary);

typedef struct mda_receiver {
  uint64_t klass, count;
} mda_receiver;

typedef struct mda_record {
  uint32_t bci, kind;
  uint32_t way_count, type_count, receiver_count;
  uint32_t null_seen, has_trapped;
  // What an optimizer may do, by C2's rules: test for so many of the first receivers, and trap if none fits.
  uint32_t guards, may_trap_on_miss;
  uint64_t executions, other_receivers, failed_checks;  // each may be MDA_UNKNOWN
  mda_receiver receivers[8];                            // most frequent first
} mda_record;

typedef struct mda_way {
  uint64_t count;
  uint32_t never_taken;  // an optimizer may put a trap in its place
} mda_way;

typedef struct mda_type {
  uint64_t klass;  // 0 unless just one was seen
  uint32_t is_result, null_seen, many_seen;
} mda_type;

// `record` is an index below mda_summary's record_count, as mda_view_find() returns one.
int32_t mda_view_find(const mda_view* view, uint32_t bci);
int mda_view_record(const mda_view* view, int32_t record, mda_record* out);
int mda_view_way(const mda_view* view, int32_t record, uint32_t way, mda_way* out);
int mda_view_type(const mda_view* view, int32_t record, uint32_t index, mda_type* out);
int64_t mda_view_deopts(const mda_view* view, const char* reason);
int mda_view_may_guess(const mda_view* view, uint32_t bci, const char* reason);

// Snapshots

int mda_vm_write_snapshot(const mda_vm* vm, const char* path);  // whole, or not at all

mda_snapshot* mda_snapshot_open(const char* source);  // whatever mdadump reads: a file, or a pid in digits
void mda_snapshot_free(mda_snapshot* snapshot);
size_t mda_snapshot_method_count(const mda_snapshot* snapshot);
mda_view* mda_snapshot_view(const mda_snapshot* snapshot, size_t method);  // free it before the snapshot
const char* mda_snapshot_class_name(const mda_snapshot* snapshot, uint64_t klass);

#ifdef __cplusplus
}
#endif
