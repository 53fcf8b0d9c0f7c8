// Resolution and access control (JVMS 5.4.3 and 5.4.4).
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>

namespace mda::jit {
namespace {

constexpr std::string_view incompatible_change = "java/lang/IncompatibleClassChangeError";
constexpr std::string_view illegal_access = "java/lang/IllegalAccessError";

std::string_view nest_name(const Klass& klass) {
  return klass.host != nullptr ? nest_name(*klass.host) : klass.hidden ? klass.name : klass.file->nest_host();
}

// Each rule is written once for both forms: where resolving throws, peeking returns null.
class Link {
 public:
  enum Mode : bool { peek, resolve };
  Link(Klass& from, Mode mode) : from_(from), resolving_(mode) {}

  Klass* klass(uint16_t index) {
    if (from_.pool().tag(index) != PoolTag::class_) return wrong_entry(index);
    if (void* known = from_.resolved[index]) return static_cast<Klass*>(known);
    const std::string_view name = from_.pool().class_name(index);
    Classes& classes = runtime().classes();
    // What the VM generates must not be seen to ask a loader for the JDK's classes.
    ClassLoader* loader = from_.is_generated && name.starts_with("java/") ? nullptr : from_.loader;
    Klass* found = name == from_.file->name ? &from_
                   : resolving_             ? &classes.load(name, loader)
                                            : classes.peek(name, loader);
    if (!found) return nullptr;
    if (!may_access(*found))
      return fail(illegal_access, [&] {
        return fmt::format("failed to access class {} from class {} ({})", found->java_name(), from_.java_name(),
                           runtime().modules().describe(*found, from_));
      });
    return remember(index, found);
  }

  Klass* instantiable(uint16_t index) {
    Klass* found = klass(index);
    if (!found || !(found->flags & (access::abstract | access::interface))) return found;
    return fail("java/lang/InstantiationError", [&] { return found->java_name(); });
  }

  JavaField* field(uint16_t index, FieldAccess how) {
    if (from_.pool().tag(index) != PoolTag::field) return wrong_entry(index);
    JavaField* found = from_.resolved[index] ? static_cast<JavaField*>(from_.resolved[index]) : look_up_field(index);
    if (!found) return nullptr;
    const bool wants_static = how <= FieldAccess::put_static;
    const std::string_view sort = wants_static ? "static" : "non-static";
    if (found->is_static() != wants_static)
      return fail(incompatible_change, [&] {
        return fmt::format("Expected {} field {}.{}", sort, found->holder->java_name(), found->name);
      });
    const bool writes = how == FieldAccess::put_static || how == FieldAccess::put_field;
    if (writes && found->is_final() && found->holder != &from_ && checks_access())
      return fail(illegal_access, [&] {
        return fmt::format(
            "Update to {} final field {}.{} attempted from a different class ({}) than the field's "
            "declaring class",
            sort, found->holder->java_name(), found->name, from_.java_name());
      });
    return found;
  }

  JavaMethod* method(uint16_t index, Invoke how) {
    const PoolTag tag = from_.pool().tag(index);
    const bool fits =
        tag == PoolTag::method ? how != Invoke::interface : tag == PoolTag::interface_method && how != Invoke::virtual_;
    if (!fits) return wrong_entry(index);
    JavaMethod* found = from_.resolved[index] ? static_cast<JavaMethod*>(from_.resolved[index]) : look_up_method(index);
    if (!found) return nullptr;
    // The stub of a polymorphic call is the one generated method that another class can name.
    const bool is_stub = found->holder->is_generated && found->holder != &from_;
    if (found->is_static() != (how == Invoke::static_ || (is_stub && how == Invoke::virtual_)))
      return fail(incompatible_change, [&] {
        return fmt::format("{} method '{}'", found->is_static() ? "Expecting non-static" : "Expected static",
                           found->java_name());
      });
    if (found->is_constructor() && how != Invoke::special)
      return fail("java/lang/VerifyError", [] { return "Illegal call to internal method"; });
    return how == Invoke::special && !found->is_constructor() ? special_target(index, *found) : found;
  }

 private:
  template <class Message>
  std::nullptr_t fail(std::string_view error, Message message) const {
    if (resolving_) throw_java(error, message());
    return nullptr;
  }

  std::nullptr_t wrong_entry(uint16_t index) const {
    if (resolving_) throw_wrong_entry(from_, index);
    return nullptr;
  }

  template <class T>
  T* remember(uint16_t index, T* value) {
    // Linking may have run Java, and another thread may have been quicker.
    if (from_.resolved[index] == nullptr) from_.resolved[index] = value;
    return static_cast<T*>(from_.resolved[index]);
  }

  bool checks_access() const { return from_.origin == Klass::Origin::user && !from_.is_generated; }

  bool may_access(const Klass& target) const {
    if (!checks_access()) return true;
    if (target.is_array()) return target.element->is_primitive() || may_access(*target.element);
    if (!(target.flags & access::public_)) return same_package(target, from_);
    return target.name.starts_with("java/") || runtime().modules().is_exported(target, from_);
  }

  bool may_access(Klass& holder, uint16_t flags) const {
    if (!checks_access() || (flags & access::public_) || &holder == &from_) return true;
    if (!same_package(holder, from_)) return (flags & access::protected_) && is_subtype(from_, holder);
    return !(flags & access::private_) || nest_name(holder) == nest_name(from_);
  }

  std::nullptr_t deny(const Klass& holder, uint16_t flags, const std::string& member) const {
    return fail(illegal_access, [&] {
      const std::string_view visibility = flags & access::private_     ? "private "
                                          : flags & access::protected_ ? "protected "
                                                                       : "";
      return fmt::format("class {} tried to access {}{} ({})", from_.java_name(), visibility, member,
                         runtime().modules().describe(from_, holder));
    });
  }

  JavaField* look_up_field(uint16_t index) {
    const MemberRef ref = from_.pool().field(index);
    Klass* named = klass(ref.class_index);
    if (!named) return nullptr;
    JavaField* found = find_field(*named, ref.name, ref.descriptor);
    if (!found) return fail("java/lang/NoSuchFieldError", [&] { return ref.name; });
    if (!may_access(*found->holder, found->flags))
      return deny(*found->holder, found->flags, fmt::format("field {}.{}", found->holder->java_name(), ref.name));
    return constrain(ref, *found->holder) ? remember(index, found) : nullptr;
  }

  JavaMethod* look_up_method(uint16_t index) {
    const MemberRef ref = from_.pool().method(index);
    Klass* named = klass(ref.class_index);
    if (!named) return nullptr;
    const bool wants_interface = from_.pool().tag(index) == PoolTag::interface_method;
    if (named->is_interface() != wants_interface)
      return fail(incompatible_change, [&] {
        return fmt::format("Found {} {}, but {} was expected", wants_interface ? "class" : "interface",
                           named->java_name(), wants_interface ? "interface" : "class");
      });
    if (JavaMethod* declared = signature_polymorphic(*named, ref.name)) {
      if (!may_access(*named, declared->flags))
        return deny(*named, declared->flags, fmt::format("method '{}'", declared->java_name()));
      if (JavaMethod* expanded = handle_call_method(*declared, ref.descriptor)) return remember(index, expanded);
      if (!resolving_) return nullptr;
      return remember(index, &runtime().library().link_polymorphic_call(from_, *declared, ref.descriptor));
    }
    JavaMethod* found = ref.name == "<init>" ? named->declared_method(ref.name, ref.descriptor)
                                             : find_method(*named, ref.name, ref.descriptor);
    if (!found)
      return fail("java/lang/NoSuchMethodError",
                  [&] { return fmt::format("'{}'", source_signature(named->name, ref.name, ref.descriptor)); });
    if (!named->is_array() && !may_access(*found->holder, found->flags))
      return deny(*found->holder, found->flags, fmt::format("method '{}'", found->java_name()));
    return constrain(ref, *found->holder) ? remember(index, found) : nullptr;
  }

  // A constraint may fail, so only resolving may add one.
  bool constrain(const MemberRef& member, const Klass& holder) const {
    if (holder.loader == from_.loader) return true;
    if (resolving_) runtime().classes().constraints.add(member.descriptor, from_, holder);
    return resolving_;
  }

  // A call that names a superclass is looked up afresh from the direct one.
  JavaMethod* special_target(uint16_t index, JavaMethod& resolved) {
    Klass& named = *klass(from_.pool().method(index).class_index);
    const bool names_super = !named.is_interface() && &named != &from_ && !from_.is_generated &&
                             !resolved.is_private() && from_.super && is_subtype(from_, named);
    JavaMethod* target = names_super ? find_method(*from_.super, resolved.name, resolved.descriptor) : &resolved;
    if (target && !target->is_abstract() && !target->is_static()) return target;
    return fail("java/lang/AbstractMethodError", [&] { return fmt::format("'{}'", resolved.java_name()); });
  }

  const VmLock lock_;
  Klass& from_;
  bool resolving_;
};

}  // namespace

void throw_wrong_entry(const Klass& from, uint16_t index) {
  throw_java("java/lang/VerifyError",
             fmt::format("Illegal type at constant pool entry {} in class {}", index, from.java_name()));
}

Klass& resolve_class(Klass& from, uint16_t index) { return *Link{from, Link::resolve}.klass(index); }
Klass* peek_class(Klass& from, uint16_t index) { return Link{from, Link::peek}.klass(index); }

Klass& resolve_new(Klass& from, uint16_t index) { return *Link{from, Link::resolve}.instantiable(index); }
Klass* peek_new(Klass& from, uint16_t index) { return Link{from, Link::peek}.instantiable(index); }

JavaField& resolve_field(Klass& from, uint16_t index, FieldAccess how) {
  return *Link{from, Link::resolve}.field(index, how);
}
JavaField* peek_field(Klass& from, uint16_t index, FieldAccess how) { return Link{from, Link::peek}.field(index, how); }

JavaMethod& resolve_method(Klass& from, uint16_t index, Invoke how) {
  return *Link{from, Link::resolve}.method(index, how);
}
JavaMethod* peek_method(Klass& from, uint16_t index, Invoke how) { return Link{from, Link::peek}.method(index, how); }

}  // namespace mda::jit
