// Soft, weak and phantom references. There is no thread to handle them, so they are enqueued when a queue is polled.
//
// A weak referent is stored disguised (see Heap::link_weakly), which sets its top bit. A soft one is stored plainly,
// until the heap is full and it becomes weak.
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>

#include <list>

namespace mda::jit {
namespace {

// Weak slots, each pointing at a Reference, in memory that never moves.
std::list<uintptr_t> soft_references, queued_references;

uintptr_t& referent_slot(Object* reference) {
  return known_field<uintptr_t, "java/lang/ref/Reference", "referent">(reference);
}
bool is_disguised(uintptr_t slot) { return static_cast<intptr_t>(slot) < 0; }

Object* referent_of(Object* reference) {
  const uintptr_t slot = referent_slot(reference);
  return is_disguised(slot) ? Heap::follow(slot) : from_address<Object>(slot);
}

// Whether a reference was cleared by the program, and so must not be enqueued; the collector's own field is free.
Object*& cleared_mark(Object* reference) {
  return known_field<Object*, "java/lang/ref/Reference", "discovered">(reference);
}

void watch(std::list<uintptr_t>& list, Object* reference) {
  static size_t pruned_at = 0;
  Heap& heap = runtime().heap();
  if (pruned_at != heap.collections()) {
    pruned_at = heap.collections();
    soft_references.remove(0);
    queued_references.remove(0);
  }
  heap.link_weakly(list.emplace_back(), reference);
}

void weaken_soft_references() {
  for (const uintptr_t entry : soft_references)
    if (Object* reference = Heap::follow(entry);
        reference && referent_of(reference) && !is_disguised(referent_slot(reference)))
      runtime().heap().link_weakly(referent_slot(reference), referent_of(reference));
}

void construct_reference(Object* self, Object* referent, Object* queue) {
  static Object* const no_queue = static_field<Object*>(initialized_class("java/lang/ref/ReferenceQueue"), "NULL");
  known_field<Object*, "java/lang/ref/Reference", "queue">(self) = queue ? queue : no_queue;
  referent_slot(self) = to_bits(referent);
  if (!referent) return;
  if (queue) watch(queued_references, self);
  if (is_subtype(self->klass(), known<"java/lang/ref/SoftReference">())) {
    runtime().heap().on_pressure(weaken_soft_references);
    watch(soft_references, self);
  } else {
    runtime().heap().link_weakly(referent_slot(self), referent);
  }
}

void handle_cleared(Object* reference) {
  const bool cleans =
      is_instance(reference, "jdk/internal/ref/Cleaner") || is_instance(reference, "jdk/internal/ref/PhantomCleanable");
  try {
    call<void>(method_named(cleans ? reference->klass() : known<"java/lang/ref/Reference">(),
                            cleans ? "clean()" : "enqueueFromPending"),
               reference);
  } catch (const JavaException&) {  // a Cleaner ignores what its actions throw
  }
}

}  // namespace

void process_references() {
  static size_t processed_at = 0;
  Heap& heap = runtime().heap();
  if (processed_at == heap.collections()) return;
  processed_at = heap.collections();
  // Set aside first, since handling one runs Java, which may come back here.
  std::list<uintptr_t> cleared;
  for (auto next = queued_references.begin(); next != queued_references.end();) {
    const auto entry = next++;
    if (*entry == 0 || !referent_of(Heap::follow(*entry))) cleared.splice(cleared.end(), queued_references, entry);
  }
  for (uintptr_t& entry : cleared) {
    Object* reference = Heap::follow(entry);
    heap.unlink(entry);
    if (reference && !cleared_mark(reference)) handle_cleared(reference);
  }
}

void add_reference_natives(Natives& natives) {
  natives.in("java/lang/ref/Reference")
      .no_op("<clinit>")
      .no_op("waitForReferenceProcessing")
      .add("<init>(Ljava/lang/Object;L",
           [](Object* self, Object* referent, Object* queue) { construct_reference(self, referent, queue); })
      .leaf("get", [](Object* self) { return referent_of(self); })
      .leaf("refersTo0", [](Object* self, Object* object) { return referent_of(self) == object; })
      .leaf("clear0", [](Object* self) {
        if (referent_of(self)) cleared_mark(self) = self;
        runtime().heap().unlink(referent_slot(self));
      });
  natives.in("java/lang/ref/PhantomReference").leaf("refersTo0", [](Object* self, Object* object) {
    return referent_of(self) == object;
  });
  natives.in("java/lang/ref/ReferenceQueue")
      .wrap("poll",
            [](Object* self) -> Object* {
              process_references();
              if (!known_field<Object*, "java/lang/ref/ReferenceQueue", "head">(self)) return nullptr;
              return call(original<"java/lang/ref/ReferenceQueue", "poll">(), self);
            })
      .wrap("remove(J)", [](Object* self, int64_t timeout) {
        process_references();
        return call(original<"java/lang/ref/ReferenceQueue", "remove(J)">(), self, timeout);
      });
  natives.in("jdk/internal/ref/CleanerImpl").no_op("start");
}

}  // namespace mda::jit
