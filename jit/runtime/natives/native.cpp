// Binds natives to methods as the JDK's classes load.
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {
namespace {

uint64_t do_nothing() { return 0; }

// The JNI libraries use these to cache field ids.
bool only_prepares_jni(const JavaMethod& method) {
  return (method.flags & access::native) &&
         (method.name == "registerNatives" || method.name == "initIDs" || method.name == "initNative");
}

}  // namespace

void leave_pending() noexcept {
  try {
    throw;
  } catch (const JavaException& failure) {
    JavaThread::current().state.pending_exception = failure.throwable;
  } catch (const ClassFormatError& error) {
    JavaThread::current().state.pending_exception = make_exception("java/lang/ClassFormatError", error.what());
  } catch (const std::exception& error) {
    runtime().exit(1, error.what());
  }
}

Natives& Natives::in(std::string_view class_name) {
  current_ = &table_[class_name];
  return *this;
}

Natives& Natives::add(std::string_view selector, void* function, const char* shape, Mode mode) {
  current_->push_back({selector, function, shape, mode});
  return *this;
}

Natives& Natives::no_op(std::string_view selector) {
  return add(selector, reinterpret_cast<void*>(&do_nothing), "", Mode::leaf);
}

Natives& Natives::if_present() {
  current_->back().may_be_absent = true;
  return *this;
}

void Natives::bind(Klass& klass) const {
  const auto entries = table_.find(klass.name);
  if (entries == table_.end()) return;
  for (JavaMethod& method : klass.methods) {
    if (only_prepares_jni(method)) {
      method.native = reinterpret_cast<void*>(&do_nothing);
      method.leaf = true;
    }
    for (const Natives::Entry& entry : entries->second) {
      if (!matches(method, entry.selector)) continue;
      method.native = entry.function;
      method.leaf = entry.mode == Natives::Mode::leaf;
      method.hidden = entry.mode == Natives::Mode::wrapper;
    }
    method.does_nothing = method.native == reinterpret_cast<void*>(&do_nothing);
    // The initializer that is being replaced would have set this.
    if (method.native && method.name == "<clinit>")
      if (const JavaField* flag = klass.declared_field("$assertionsDisabled")) flag->in<bool>(nullptr) = true;
  }
}

JavaMethod& copy_without_native(const JavaMethod& method) {
  return *new (runtime().low().allocate(sizeof(JavaMethod))) JavaMethod{.entry = runtime().engine().compile_stub(),
                                                                        .holder = method.holder,
                                                                        .name = method.name,
                                                                        .descriptor = method.descriptor,
                                                                        .code = method.code,
                                                                        .flags = method.flags};
}

Object* string_or_null(std::string_view text) { return text.empty() ? nullptr : new_string(text); }

Object* attribute_bytes(const Klass& klass, const Attributes& table, std::string_view name) {
  const auto body = table.find(klass.pool(), name);
  return body ? new_byte_array(*body) : nullptr;
}

Array* new_mirror_array(std::span<Klass* const> classes) {
  return new_object_array(known<"java/lang/Class">(), classes, [](Klass* klass) { return mirror_of(*klass); });
}

Array* load_mirror_array(std::span<const std::string_view> class_names, const Klass& user) {
  return new_object_array(known<"java/lang/Class">(), class_names, [&](std::string_view name) {
    return mirror_of(runtime().classes().load(name, user.loader));
  });
}

Array* new_string_array(std::span<const std::string> strings) {
  return new_object_array(known<"java/lang/String">(), strings,
                          [](const std::string& text) { return new_string(text); });
}

}  // namespace mda::jit
