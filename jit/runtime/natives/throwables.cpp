// Stack traces. A Throwable's backtrace is a long[] of frames, turned into StackTraceElements only on demand.
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/throwables.h>

#include <fmt/core.h>

namespace mda::jit {
namespace {

constexpr size_t max_trace_depth = 1024;  // as HotSpot's
constexpr Literal element_class = "java/lang/StackTraceElement";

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

std::span<TraceFrame> frames_of(Array* backtrace) {
  return backtrace ? backtrace->elements<TraceFrame>() : std::span<TraceFrame>{};
}

Array* trace_of(Array* backtrace) {
  auto frames = frames_of(backtrace);
  if (!frames.empty() && frames[0].method().hidden) frames = frames.subspan(1);
  return trace_elements(frames);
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

Object* new_trace_element(TraceFrame frame) {
  constexpr int32_t native_line = -2;
  constexpr int8_t without_loader = 1, without_version = 2;
  const JavaMethod& method = frame.method();
  const Klass& holder = *method.holder;
  initialize(known<element_class>());
  Object* element = runtime().heap().new_object(known<element_class>());
  known_field<Object*, element_class, "declaringClass">(element) = new_string(holder.binary_name());
  known_field<Object*, element_class, "methodName">(element) = intern(method.name);
  known_field<Object*, element_class, "fileName">(element) =
      string_or_null(holder.file->text_attribute(holder.file->attributes, "SourceFile"));
  known_field<int32_t, element_class, "lineNumber">(element) =
      method.native || method.code.bytes.empty() ? native_line : method.line_at(frame.bci);
  const bool is_jdks = holder.origin == Klass::Origin::jdk && !holder.location.empty();
  const bool has_own_loader = holder.origin == Klass::Origin::user && holder.loader != nullptr;
  known_field<int8_t, element_class, "format">(element) = is_jdks          ? without_loader | without_version
                                                          : has_own_loader ? 0
                                                                           : without_loader;
  if (holder.origin == Klass::Origin::user)
    known_field<Object*, element_class, "classLoaderName">(element) =
        string_or_null(has_own_loader ? holder.loader->name : "app");
  if (const NamedModule* module = runtime().modules().of(holder); is_jdks || module != nullptr) {
    known_field<Object*, element_class, "moduleName">(element) = intern(is_jdks ? holder.location : module->name);
    known_field<Object*, element_class, "moduleVersion">(element) =
        string_or_null(is_jdks ? runtime().jdk().version() : module->version);
  }
  return element;
}

std::string summary_of(Object* throwable) {
  Object* message = field<Object*>(throwable, "detailMessage");
  const std::string text = throwable->klass().java_name() + (message ? ": " + to_utf8(message) : "");
  return text.substr(0, text.find('\n'));
}

Array* trace_elements(std::span<const TraceFrame> frames) {
  return new_object_array(known<element_class>(), frames, new_trace_element);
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
  natives.in("java/lang/Throwable").add("fillInStackTrace(I)", [](Object* self) {
    fill_in_trace(self);
    return self;
  });
  natives.in(element_class.text)
      .add("of(Ljava/lang/Throwable;", [](Object* throwable) { return trace_of(backtrace_of(throwable)); })
      .until(17)
      .add("of(Ljava/lang/Object;", [](Array* backtrace) { return trace_of(backtrace); })
      .since(21)
      .leaf("of([", [](Object* elements) { return elements; })
      .since(21);
  natives.in("java/lang/NullPointerException").add("getExtendedNPEMessage", [](Object* self) -> Object* {
    const auto frames = frames_of(backtrace_of(self));
    if (frames.empty() || frames[0].method().hidden || frames[0].method().native) return nullptr;
    return string_or_null(null_pointer_message(frames[0].method(), static_cast<uint32_t>(frames[0].bci)));
  });
}

}  // namespace mda::jit
