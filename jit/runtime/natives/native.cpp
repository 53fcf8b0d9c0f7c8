// Binds natives to methods as the JDK's classes load.
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {
namespace {

uint64_t do_nothing() { return 0; }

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

Natives& Natives::since(int release) { return current_->back().first_release = release, *this; }
Natives& Natives::until(int release) { return current_->back().last_release = release, *this; }

Natives& Natives::before(std::string_view selector, bool (*prerequisite)()) {
  return add(selector, reinterpret_cast<void*>(prerequisite), "", Mode::prerequisite);
}
Natives& Natives::exempt(std::string_view selector) { return add(selector, nullptr, "", Mode::exemption); }

void Natives::bind(Klass& klass) const {
  const auto entries = table_.find(klass.name);
  if (entries == table_.end()) return;
  for (JavaMethod& method : klass.methods) {
    for (const Natives::Entry& entry : entries->second) {
      if (!entry.is_for(runtime().release()) || !(entry.selector.empty() || matches(method, entry.selector))) continue;
      if (entry.mode >= Mode::prerequisite) {
        method.prerequisite = reinterpret_cast<bool (*)()>(entry.function);
        continue;
      }
      method.native = entry.function;
      method.leaf = entry.mode == Mode::leaf;
      method.hidden |= entry.mode == Mode::wrapper;
    }
    if (method.native != nullptr && method.name != "<clinit>") method.prerequisite = nullptr;
    method.does_nothing = method.native == reinterpret_cast<void*>(&do_nothing);
    // The initializer that is being replaced would have set this.
    if (method.native && method.name == "<clinit>")
      if (const JavaField* flag = klass.declared_field("$assertionsDisabled")) flag->in<bool>(nullptr) = true;
  }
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
