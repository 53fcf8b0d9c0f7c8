// StackWalker, and the classes on the stack for a SecurityManager.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/natives/throwables.h>

namespace mda::jit {
namespace {

bool has_option(Object* walker, std::string_view name) {
  Object* option = static_field<Object*>(initialized_class("java/lang/StackWalker$Option"), name);
  return call_virtual<bool>(walker, "hasOption", option);
}

// Those below the methods of `own`. With no walker, hidden ones and reflection's are left out.
std::vector<TraceFrame> frames_below(const Klass& own, Object* walker, size_t limit = SIZE_MAX) {
  const bool shows_hidden = walker != nullptr && has_option(walker, "SHOW_HIDDEN_FRAMES");
  const bool shows_reflection = shows_hidden || (walker != nullptr && has_option(walker, "SHOW_REFLECT_FRAMES"));
  std::vector<TraceFrame> frames;
  walk_own_stack([&](JavaMethod& method, int bci) {
    if ((shows_hidden || !method.hidden) && (shows_reflection || !is_reflection_frame(method)) &&
        (!frames.empty() || method.holder != &own))
      frames.push_back({low_address(&method), bci});
    return frames.size() < limit;
  });
  return frames;
}

// A StackFrameInfo's member is a pair: a long[] that holds its TraceFrame, and the class, which must stay loaded.
Ref<Array>& member_of(Object* info) {
  return field<Array*>(info, runtime().release() >= 25 ? "classOrMemberName" : "memberName");
}
TraceFrame& frame_in(Object* info) { return *member_of(info)->data<Array*>()[0]->data<TraceFrame>(); }

Object* frame_stream(Object* walker) {
  constexpr int32_t retains_class_flag = 0x8000000;
  Klass& info_class = initialized_class("java/lang/StackFrameInfo");
  const bool retains_class = field<bool>(walker, "retainClassRef");
  Array* infos = new_object_array(info_class, frames_below(walker->klass(), walker), [&](TraceFrame frame) {
    Object* info = runtime().heap().new_object(info_class);
    if (runtime().release() >= 25)
      field<int32_t>(info, "flags") = retains_class ? retains_class_flag : 0;
    else
      field<bool>(info, "retainClassRef") = retains_class;
    field<int32_t>(info, "bci") = frame.bci;
    const std::array<Object*, 2> pair{runtime().heap().new_array(known<"[J">(), 1), mirror_of(*frame.method().holder)};
    member_of(info) = new_object_array(known<"java/lang/Object">(), pair, std::identity{});
    frame_in(info) = frame;
    return info;
  });
  return call_static("java/util/Arrays", "stream([Ljava/lang/Object;)", infos);
}

Object* method_type_of(Object* info) {
  call_virtual<void>(info, "ensureRetainClassRefEnabled");
  const JavaMethod& method = frame_in(info).method();
  return call_static("java/lang/invoke/MethodType", "fromDescriptor(", new_string(method.descriptor),
                     loader_of(*method.holder));
}

}  // namespace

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
        const auto frames = frames_below(self->klass(), nullptr, 2);
        if (frames.size() < 2) throw_java("java/lang/IllegalCallerException", "no caller frame");
        return mirror_of(*frames[1].method().holder);
      });
  natives.in("java/lang/ClassFrameInfo").no_op("<clinit>").since(25);
  natives.in("java/lang/StackFrameInfo")
      .no_op("<clinit>")
      .if_present()
      .add("declaringClass", [](Object* self) { return mirror_of(*frame_in(self).method().holder); })
      .add("getMethodName", [](Object* self) { return intern(frame_in(self).method().name); })
      .add("getDescriptor", [](Object* self) { return new_string(frame_in(self).method().descriptor); })
      .add("getMethodType", [](Object* self) { return method_type_of(self); })
      .add("isNativeMethod", [](Object* self) { return frame_in(self).method().native != nullptr; })
      .add("toStackTraceElement", [](Object* self) { return new_trace_element(frame_in(self)); });
  natives.in("java/lang/SecurityManager").add("getClassContext", [] {
    std::vector<TraceFrame> frames = frames_below(known<"java/lang/SecurityManager">(), nullptr);
    std::erase_if(frames, [](TraceFrame frame) { return (frame.method().flags & access::native) != 0; });
    return new_object_array(known<"java/lang/Class">(), frames,
                            [](TraceFrame frame) { return mirror_of(*frame.method().holder); });
  });
}

}  // namespace mda::jit
