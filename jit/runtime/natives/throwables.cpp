// Stack traces. A Throwable's backtrace is a long[] of frames, turned into StackTraceElements only on demand.
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/throwables.h>

#include <fmt/core.h>

namespace mda::jit {
namespace {

constexpr size_t max_trace_depth = 1024;  // as HotSpot's

Ref<Array>& backtrace_of(Object* throwable) {
  return known_field<Array*, "java/lang/Throwable", "backtrace">(throwable);
}

// Hidden frames are left out, but for the innermost: a NullPointerException's message must know where it arose.
void fill_in_trace(Object* throwable) {
  TraceFrame frames[max_trace_depth + 1];
  struct {
    Klass& klass;
    TraceFrame* frames;
    size_t count = 0;
    int32_t visible = 0;
  } trace{throwable->klass(), frames};  // one capture, which std::function holds without allocating
  walk_own_stack([&trace](JavaMethod& method, int bci) {
    if (trace.count == 0) {
      const bool makes_it = method.name == "fillInStackTrace" || method.is_constructor();
      if (makes_it && is_subtype(trace.klass, *method.holder)) return true;
    } else if (method.hidden) {
      return true;
    }
    trace.frames[trace.count++] = {low_address(&method), bci};
    trace.visible += !method.hidden;
    return static_cast<size_t>(trace.visible) < max_trace_depth;
  });
  Array* backtrace = runtime().heap().new_array(known<"[J">(), static_cast<int32_t>(trace.count));
  std::copy_n(trace.frames, trace.count, backtrace->data<TraceFrame>());
  backtrace_of(throwable) = backtrace;
  known_field<int32_t, "java/lang/Throwable", "depth">(throwable) = trace.visible;
}

Object* new_trace_element(TraceFrame frame) {
  constexpr int32_t native_line = -2;
  constexpr int8_t without_loader_or_version = 3;
  const JavaMethod& method = frame.method();
  const Klass& holder = *method.holder;
  Object* element = runtime().heap().new_object(initialized_class("java/lang/StackTraceElement"));
  field<Object*>(element, "declaringClass") = new_string(dotted(holder.name));
  field<Object*>(element, "methodName") = intern(method.name);
  field<Object*>(element, "fileName") =
      string_or_null(holder.file->text_attribute(holder.file->attributes, "SourceFile"));
  field<int32_t>(element, "lineNumber") =
      method.native || method.code.bytes.empty() ? native_line : method.line_at(frame.bci);
  field<int8_t>(element, "format") = without_loader_or_version;
  if (holder.origin == Klass::Origin::user && holder.loader != nullptr) {
    field<Object*>(element, "classLoaderName") =
        known_field<Object*, "java/lang/ClassLoader", "name">(holder.loader->object);
    field<int8_t>(element, "format") = 0;
  } else if (holder.origin == Klass::Origin::user) {
    field<Object*>(element, "classLoaderName") = intern("app");
  } else {
    field<Object*>(element, "moduleName") = intern(holder.location);
    field<Object*>(element, "moduleVersion") = intern(runtime().jdk().version());
  }
  return element;
}

std::span<TraceFrame> frames_of(Object* throwable) {
  Array* backtrace = backtrace_of(throwable);
  return backtrace ? backtrace->elements<TraceFrame>() : std::span<TraceFrame>{};
}

Array* trace_of(Object* throwable) {
  auto frames = frames_of(throwable);
  if (!frames.empty() && frames[0].method().hidden) frames = frames.subspan(1);
  return trace_elements(frames);
}

// For StackWalker: the frames below its own method, but for hidden ones and reflection's.
std::vector<TraceFrame> walker_frames(size_t limit) {
  std::vector<TraceFrame> frames;
  walk_own_stack([&](JavaMethod& method, int bci) {
    const bool shown =
        !method.hidden && !is_reflection_frame(method) && method.holder != &known<"java/lang/StackWalker">();
    if (shown) frames.push_back({low_address(&method), bci});
    return frames.size() < limit;
  });
  return frames;
}

// A StackFrameInfo's memberName is a long[] that holds its TraceFrame.
TraceFrame& frame_in(Object* info) { return *field<Array*>(info, "memberName")->data<TraceFrame>(); }

Object* frame_stream(Object* walker) {
  Klass& info_class = initialized_class("java/lang/StackFrameInfo");
  Array* infos = new_object_array(info_class, walker_frames(SIZE_MAX), [&](TraceFrame frame) {
    Object* info = runtime().heap().new_object(info_class);
    field<bool>(info, "retainClassRef") = field<bool>(walker, "retainClassRef");
    field<int32_t>(info, "bci") = frame.bci;
    field<Array*>(info, "memberName") = runtime().heap().new_array(known<"[J">(), 1);
    frame_in(info) = frame;
    return info;
  });
  return call_static("java/util/Arrays", "stream([Ljava/lang/Object;)", infos);
}

void add_stack_walker_natives(Natives& natives) {
  natives.in("java/lang/StackWalker")
      .add("walk",
           [](Object* self, Object* function) {
             return call_virtual(function, "apply(Ljava/lang/Object;)Ljava/lang/Object;", frame_stream(self));
           })
      .add("forEach",
           [](Object* self, Object* action) {
             call_virtual<void>(frame_stream(self), "forEach(Ljava/util/function/Consumer;)", action);
           })
      .add("getCallerClass", [](Object* self) {
        if (!field<bool>(self, "retainClassRef"))
          throw_java("java/lang/UnsupportedOperationException",
                     "This stack walker does not have RETAIN_CLASS_REFERENCE access");
        const auto frames = walker_frames(2);
        if (frames.size() < 2) throw_java("java/lang/IllegalCallerException", "no caller frame");
        return mirror_of(*frames[1].method().holder);
      });
  natives.in("java/lang/StackFrameInfo")
      .no_op("<clinit>")
      .add("declaringClass", [](Object* self) { return mirror_of(*frame_in(self).method().holder); })
      .add("getMethodName", [](Object* self) { return intern(frame_in(self).method().name); })
      .add("getDescriptor", [](Object* self) { return new_string(frame_in(self).method().descriptor); })
      .add("isNativeMethod", [](Object* self) { return frame_in(self).method().native != nullptr; })
      .add("toStackTraceElement", [](Object* self) { return new_trace_element(frame_in(self)); });
}

}  // namespace

std::vector<TraceFrame> visible_frames(const JavaThread& thread) {
  std::vector<TraceFrame> frames;
  runtime().engine().walk_stack(thread, [&](JavaMethod& method, int bci) {
    if (!method.hidden) frames.push_back({low_address(&method), bci});
    return frames.size() < max_trace_depth;
  });
  return frames;
}

Array* trace_elements(std::span<const TraceFrame> frames) {
  return new_object_array(known<"java/lang/StackTraceElement">(), frames, new_trace_element);
}

std::string to_text(TraceFrame frame) {
  const JavaMethod& method = frame.method();
  const ClassFile& file = *method.holder->file;
  std::string place{method.native != nullptr ? "Native Method" : file.text_attribute(file.attributes, "SourceFile")};
  if (const int line = method.line_at(frame.bci); line >= 0 && method.native == nullptr)
    place += fmt::format(":{}", line);
  return fmt::format("{}.{}({})", method.holder->java_name(), method.name, place.empty() ? "Unknown Source" : place);
}

void add_throwable_natives(Natives& natives) {
  add_stack_walker_natives(natives);
  natives.in("java/lang/Throwable").add("fillInStackTrace(I)", [](Object* self) {
    fill_in_trace(self);
    return self;
  });
  natives.in("java/lang/StackTraceElement").add("of(Ljava/lang/Throwable;", [](Object* throwable) {
    return trace_of(throwable);
  });
  natives.in("java/lang/NullPointerException").add("getExtendedNPEMessage", [](Object* self) -> Object* {
    const auto frames = frames_of(self);
    if (frames.empty() || frames[0].method().hidden || frames[0].method().native) return nullptr;
    return string_or_null(null_pointer_message(frames[0].method(), static_cast<uint32_t>(frames[0].bci)));
  });
}

}  // namespace mda::jit
