// Replaces a stopped frame with continuations.
#include <mda/jit/engine/known_unwinds.h>
#include <mda/jit/engine/transfer.h>
#include <mda/jit/ir/virtual_shape.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/linker.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/runtime/threads/monitors.h>

#include <cstring>

namespace mda::jit {
namespace {

using x64::Location;
using Cause = ir::Continuation::Cause;

// Reads a site's values, and makes real the objects that the code had kept in pieces.
class SiteValues {
 public:
  SiteValues(const Frame& frame, const x64::SavedRegisters& registers, uint64_t& materialized_bytes)
      : frame_(frame), registers_(registers), materialized_bytes_(materialized_bytes) {}

  uint64_t read(const Location& location) {
    return location.in == Location::In::virtual_object ? reinterpret_cast<uint64_t>(materialize(location.index))
                                                       : read_location(frame_, registers_, location);
  }

 private:
  Object* materialize(uint32_t index) {
    for (const auto& [known, object] : std::span{objects_}.first(count_))
      if (known == index) return object;
    const x64::VirtualObject& shape = frame_.code->virtual_objects[index];
    std::span<const Location> fields = shape.fields.of(frame_.code->locations);
    if (shape.stand_in != nullptr) {
      if (auto* meant = from_address<Object>(read(fields.back())); meant != shape.stand_in) return meant;
      fields = fields.first(fields.size() - 1);
    }
    Heap& heap = runtime().heap();
    const Heap::Overdraft overdraft;
    Object* object =
        shape.klass->is_array() ? heap.allocate_array(*shape.klass, shape.length) : heap.allocate(*shape.klass);
    materialized_bytes_ += size_of(*object);
    objects_[count_++] = {index, object};
    for (const Location& field : fields) {
      const uint64_t bits = read(field);
      if (field.width == ir::Width::ref)
        object->at<Object*>(field.slot) = bits == ir::own_address ? object : from_address<Object>(bits);
      else
        std::memcpy(&object->at<char>(field.slot), &bits, static_cast<size_t>(ir::size_of(field.width)));
    }
    return object;
  }

  const Frame& frame_;
  const x64::SavedRegisters& registers_;
  uint64_t& materialized_bytes_;
  std::array<std::pair<uint32_t, Object*>, ir::most_virtual_objects>
      objects_;  // on the stack, where the collector looks
  size_t count_ = 0;
};

// A built-in class that is not loaded has no instances, and other loaders have been asked already.
std::optional<uint32_t> find_handler(const JavaMethod& method, uint32_t bci, Object& exception) {
  for (size_t i = 0; method.native == nullptr && i < method.code.handler_count(); ++i) {
    const ExceptionHandler entry = method.code.handler(i);
    if (bci < entry.start || bci >= entry.end) continue;
    Klass* caught = entry.catch_type != 0 ? peek_class(*method.holder, entry.catch_type) : &exception.klass();
    if (caught != nullptr && is_subtype(exception.klass(), *caught)) return entry.handler;
  }
  return std::nullopt;
}

// Returns the site's mark for the compiler. A check that has thrown is never hoisted again, so a method's first few
// throws are let pass.
enum class ThrowMark : uint8_t { none, fresh, old };
ThrowMark note_throw(const Frame& frame) {
  constexpr uint32_t throws_let_pass = 2;
  if (!frame || frame.method().native != nullptr) return ThrowMark::none;
  MethodProfile& profile = *MethodProfile::of(frame.method());
  if (profile.throws < throws_let_pass) return ++profile.throws, ThrowMark::none;
  if (profile.has_failed(frame.site->at.bci, frame.site->guess)) return ThrowMark::old;
  profile.note_failure(frame.site->at.bci, frame.site->guess);
  return ThrowMark::fresh;
}

bool is_skipped_monitor(const Location& location) { return location.slot == ir::SlotValue::of_skipped_monitor; }

KnownUnwinds& own_known_unwinds() {
  thread_local const auto known = std::make_unique<KnownUnwinds>();
  return *known;
}

// Fills a buffer for each record, and sets the registers for the outermost continuation. That calls the next one in, so
// the stack ends up with a real frame for every inlined one. An exception goes on the innermost frame's stack.
template <class EntryFor>
const void* enter_continuations(const Frame& frame, std::span<const x64::FrameRecord> records, Object* exception,
                                x64::SavedRegisters& registers, uint64_t& materialized_bytes, EntryFor&& entry_for) {
  SiteValues values{frame, registers, materialized_bytes};
  // The collector does not see it, and need not: all that it names is pinned by the frame until the continuations,
  // which read it before they can stop, have taken over.
  thread_local std::vector<uint64_t> buffers;
  buffers.clear();
  std::vector<Object*> monitors;  // entered last, since entry_for() may throw
  for (size_t i = records.size(); i-- > 0;) {
    const JavaMethod& method = frame.code->method_at(records[i].at);
    const size_t start = buffers.size();
    buffers.resize(start + ir::frame_buffer_size(method) / sizeof(uint64_t) + (i == 0 ? 1 : 0));
    auto& buffer = reinterpret_cast<ir::FrameBuffer&>(buffers[start]);
    for (const Location& location : records[i].locations.of(frame.code->locations))
      if (const uint64_t value = values.read(location); is_skipped_monitor(location))
        monitors.push_back(from_address<Object>(value));
      else
        buffer.slots()[location.slot] = value;
    if (exception != nullptr && i == 0) buffer.slots()[method.code.max_locals] = reinterpret_cast<uint64_t>(exception);
    buffer.entry = entry_for(i);
  }
  std::ranges::for_each(monitors, enter_monitor);
  registers.values[x64::reg_rsp] = reinterpret_cast<uint64_t>(frame.caller_slot());
  registers.values[x64::reg_rdi] = reinterpret_cast<uint64_t>(buffers.data());
  return reinterpret_cast<const ir::FrameBuffer&>(buffers[0]).entry;
}

// Whether the frame threw by itself, in code that would jump to the handler if it were compiled again.
bool could_jump(const Frame& frame) {
  const ir::TrapKind trap = frame.site->trap;
  return frame.code->kind != CodeKind::first && !ir::resumes(trap) && trap != ir::TrapKind::throw_pending;
}

}  // namespace

uint64_t read_location(const Frame& frame, const x64::SavedRegisters& registers, const Location& location) {
  switch (location.in) {
    case Location::In::reg: return registers.values[location.index];
    case Location::In::frame: return frame.words()[location.index];
    default: return frame.code->constants[location.index];
  }
}

ir::Continuation Transfers::describe(const InstalledCode& code, const x64::FrameRecord& record, Cause cause) {
  const CodeAttribute& bytecode = code.method_at(record.at).code;
  types_.assign(size_t{bytecode.max_locals} + bytecode.max_stack + 1, ir::Type::none);
  for (const Location& location : record.locations.of(code.locations))
    if (!is_skipped_monitor(location)) types_[location.slot] = location.type;
  return {cause, record.at.bci, false, record.stack_depth, types_};
}

const void* Transfers::deoptimize(const Frame& frame, x64::SavedRegisters& registers) {
  const void* target = replace(frame, frame.site->frames.of(frame.code->frames), Cause::deoptimization, {}, registers);
  frame.note_leaving();
  return target;
}

const void* Transfers::on_loop_notification(const Frame& frame, x64::SavedRegisters& registers) {
  const auto records = frame.site->frames.of(frame.code->frames);
  if (!tiers_.on_loop_notification(frame.method(), describe(*frame.code, records[0], Cause::hot_loop))) return nullptr;
  return replace(frame, records, Cause::hot_loop, {}, registers);
}

const void* Transfers::unwind(Object* exception, x64::SavedRegisters& registers) {
  tiers_.check_initializers();

  Frame frame = table_.frame_at(registers.stack());
  const ThrowMark mark = note_throw(frame);
  // A fault takes microseconds. Compiled again, the code will test for null.
  if (mark != ThrowMark::none && frame.site->faults) tiers_.invalidate(*frame.code);
  for (; frame; frame = table_.caller_of(frame)) {
    frame.note_leaving();
    // A method that overflows the stack has not started.
    if (frame.site->trap == ir::TrapKind::stack_check) continue;
    auto records = frame.site->frames.of(frame.code->frames);
    const void* target = nullptr;
    bool can_be_repeated = mark == ThrowMark::old;
    frame.code->for_each_scope(frame.site->at, [&](x64::CodePosition at) {
      const JavaMethod& method = frame.code->method_at(at);
      if (const std::optional<uint32_t> handler = find_handler(method, at.bci, *exception)) {
        while (records[0].at.scope != at.scope) records = records.subspan(1);
        try {
          target = replace(frame, records, Cause::exception, Caught{exception, *handler}, registers);
          if ((MethodProfile::of(method)->note_catch(*handler) || mark == ThrowMark::fresh) && could_jump(frame))
            tiers_.invalidate(*frame.code);
          return false;
        } catch (const JavaException& unverifiable) {
          exception = unverifiable.throwable;
          can_be_repeated = false;
        }
      }
      if (method.is_synchronized() && method.native == nullptr && !frame.code->scopes[at.scope].skips_monitor)
        exit_monitor(), can_be_repeated = false;
      return true;
    });
    if (can_be_repeated && target != nullptr) remember_catch(frame, records, exception->klass());
    if (target != nullptr) return target;
    if (can_be_repeated) own_known_unwinds().add({frame.site, &exception->klass(), table_.version});
  }
  JavaThread::current().state.pending_exception = exception;
  registers.values[x64::reg_rsp] = reinterpret_cast<uint64_t>(frame.words());
  return outermost_return_;
}

// Not while the handler has yet to be promoted, nor where the frame has objects to be made or monitors to be entered.
void Transfers::remember_catch(const Frame& frame, std::span<const x64::FrameRecord> records, const Klass& thrown) {
  if (records.size() > KnownUnwind::most_continuations) return;
  KnownUnwind known{frame.site, &thrown, table_.version, static_cast<uint32_t>(records.size())};
  for (size_t i = 0; i < records.size(); ++i) {
    const InstalledCode& code = *tiers_.chosen[records.size() - 1 - i];
    const auto locations = records[i].locations.of(frame.code->locations);
    if (code.kind == CodeKind::first || !code.is_valid || std::ranges::any_of(locations, is_skipped_monitor) ||
        std::ranges::count(locations, Location::In::virtual_object, &Location::in) != 0)
      return;
    known.entries[i] = code.start;
  }
  own_known_unwinds().add(known);
}

// It never reaches a safepoint, so no code is freed and no snapshot is taken meanwhile.
const void* Transfers::unwind_as_before(Frame frame, Object* exception, x64::SavedRegisters& registers) {
  thread_local std::vector<Frame> left;
  left.clear();
  const KnownUnwinds& unwinds = own_known_unwinds();
  for (const uint64_t version = table_.version; frame; frame = table_.caller_of(frame)) {
    const KnownUnwind* known = unwinds.find(frame.site, &exception->klass(), version);
    if (known == nullptr) break;
    left.push_back(frame);
    if (known->continuations == 0) continue;
    for (const Frame& each : left) each.note_leaving();
    return enter_continuations(frame, frame.site->frames.of(frame.code->frames).last(known->continuations), exception,
                               registers, materialized_bytes, [&](size_t i) { return known->entries[i]; });
  }
  return nullptr;
}

const void* Transfers::replace(const Frame& frame, std::span<const x64::FrameRecord> records, Cause cause,
                               std::optional<Caught> caught, x64::SavedRegisters& registers) {
  tiers_.chosen.clear();
  const Heap::KeepClasses until_entered{runtime().heap()};
  Object* exception = caught ? caught->exception : nullptr;
  return enter_continuations(frame, records, exception, registers, materialized_bytes, [&](size_t i) {
    JavaMethod& method = frame.code->method_at(records[i].at);
    ir::Continuation continuation = describe(*frame.code, records[i], cause);
    continuation.in_call = i != 0;
    if (caught && i == 0) {
      continuation = {cause, caught->handler, false, 1, types_};
      types_[method.code.max_locals] = ir::Type::ref;
    }
    return tiers_.chosen.emplace_back(&tiers_.code_for(method, continuation))->start;
  });
}

}  // namespace mda::jit
