// Builds a Klass from a class file.
#include <fmt/core.h>
#include <mda/jit/runtime/class_layout.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/runtime.h>

#include <algorithm>

namespace mda::jit {
namespace {

uint32_t no_answers[1] = {};

uint32_t width_of(ValueKind kind) { return 1U << info(kind).size_log2; }

// Widest first, each in the first aligned gap, which may lie among the superclasses' fields.
void place_instance_fields(Klass& klass) {
  std::vector<bool> used(klass.fields_end);
  const auto occupy = [&](uint32_t offset, uint32_t width) {
    used.resize(std::max<size_t>(used.size(), offset + width));
    std::fill_n(used.begin() + offset, width, true);
  };
  occupy(0, first_field_offset + (klass.holds_address() ? sizeof(uint32_t) : 0));
  for (const Klass* super = klass.super; super; super = super->super)
    for (const JavaField& field : super->fields)
      if (!field.is_static()) occupy(field.offset, width_of(field.kind));

  for (uint32_t width = 8; width > 0; width /= 2) {
    uint32_t offset = 0;
    for (JavaField& field : klass.fields) {
      if (field.is_static() || width_of(field.kind) != width) continue;
      // Units fill from their first byte, so that byte tells whether a whole one is free.
      while (offset < used.size() && used[offset]) offset += width;
      occupy(field.offset = offset, width);
      if (field.kind == ValueKind::reference) klass.pointer_free = false;
    }
  }
  klass.fields_end = static_cast<uint32_t>(used.size());
  klass.instance_size = static_cast<uint32_t>(round_up(used.size(), word_size));

  if (klass.name == "java/lang/ref/Reference") klass.referent_offset = klass.declared_field("referent")->offset;
  std::vector<uint32_t> references;
  if (klass.super) references.assign(klass.super->reference_offsets.begin(), klass.super->reference_offsets.end());
  for (const JavaField& field : klass.fields)
    if (!field.is_static() && field.kind == ValueKind::reference && field.offset != klass.referent_offset)
      references.push_back(field.offset);
  klass.reference_offsets = runtime().low().make_array<uint32_t>(references.size());
  std::copy(references.begin(), references.end(), klass.reference_offsets.begin());
}

void make_fields(Klass& klass) {
  klass.fields = runtime().low().make_array<JavaField>(klass.file->fields.size());
  for (size_t i = 0; i < klass.fields.size(); ++i) {
    const MemberInfo& member = klass.file->fields[i];
    JavaField& field =
        klass.fields[i] = {&klass, member.name, member.descriptor, 0, member.flags, kind_of(member.descriptor)};
    if (field.is_static() && field.kind != ValueKind::reference)
      field.offset = low_address(runtime().low().allocate(8));
  }
  const auto is_root = [](const JavaField& field) { return field.is_static() && field.kind == ValueKind::reference; };
  const auto count = static_cast<size_t>(std::count_if(klass.fields.begin(), klass.fields.end(), is_root));
  Object** next_root = runtime().heap().new_static_fields(count, klass.roots).data();
  for (JavaField& field : klass.fields)
    if (is_root(field)) field.offset = low_address(next_root++);
  place_instance_fields(klass);
}

std::span<JavaMethod> make_methods(const ClassFile& file) {
  const auto methods = runtime().low().make_array<JavaMethod>(file.methods.size());
  const void* stub = runtime().engine().compile_stub();
  for (size_t i = 0; i < methods.size(); ++i) {
    const MemberInfo& member = file.methods[i];
    JavaMethod& method = methods[i];
    method.entry = stub;
    method.name = member.name;
    method.descriptor = member.descriptor;
    method.flags = member.flags;
    if (const auto code = member.attributes.find(file.pool, "Code")) method.code = CodeAttribute{*code};
  }
  return methods;
}

bool is_virtual(const JavaMethod& method) {
  return !method.is_static() && !method.is_private() && !method.is_constructor();
}

// Final methods have vtable slots too, so that this need look nowhere else.
void fill_vtable(Klass& klass, size_t own_slots) {
  const size_t inherited_slots = klass.vtable_length;
  const std::span<uint32_t> keys = runtime().low().make_array<uint32_t>(inherited_slots + own_slots);
  std::ranges::copy(klass.vtable_keys, keys.begin());
  for (JavaMethod& method : klass.methods) {
    if (!is_virtual(method)) continue;
    const uint32_t key = klass.method_keys[klass.index_of(method)];
    for (size_t slot = 0; slot < inherited_slots; ++slot) {
      if (keys[slot] != key) continue;
      JavaMethod& inherited = *from_address<JavaMethod>(klass.super->vtable()[slot]);
      if (inherited.name != method.name || inherited.descriptor != method.descriptor ||
          !can_override(method, inherited))
        continue;
      if (inherited.flags & access::final_)
        throw_java("java/lang/IncompatibleClassChangeError",
                   fmt::format("class {} overrides final method {}.{}{}", klass.java_name(),
                               inherited.holder->java_name(), inherited.name, inherited.descriptor));
      inherited.overridden = true;
      klass.vtable()[slot] = low_address(&method);
      method.vtable_index = static_cast<int32_t>(slot);
    }
    if (method.vtable_index < 0 && !klass.is_final()) {
      keys[klass.vtable_length] = key;
      method.vtable_index = static_cast<int32_t>(klass.vtable_length++);
      klass.vtable().back() = low_address(&method);
    }
  }
  klass.vtable_keys = keys.first(klass.vtable_length);
}

// What the collector does for the class's instances, beyond what it inherits.
void note_lifetime(Klass& klass) {
  constexpr std::pair<std::string_view, Klass::Strength> strengths[] = {
      {"java/lang/ref/Reference", Klass::Strength::weak},
      {"java/lang/ref/SoftReference", Klass::Strength::soft},
      {"java/lang/ref/PhantomReference", Klass::Strength::phantom}};
  for (const auto& [name, strength] : strengths)
    if (klass.name == name) klass.strength = strength;
  // One that only returns is how a class does without.
  if (const JavaMethod* finalizer = klass.declared_method("finalize", "()V");
      finalizer != nullptr && !finalizer->is_static())
    klass.has_finalizer = finalizer->code.bytes.size() > 1;
  klass.inline_size = klass.has_finalizer ? UINT32_MAX : klass.instance_size;
}

}  // namespace

Klass& derive_class(Klass* super, std::span<Klass* const> interfaces, size_t own_vtable_slots) {
  const uint32_t inherited_slots = super ? super->vtable_length : 0;
  void* memory = runtime().low().allocate(vtable_offset + (inherited_slots + own_vtable_slots) * sizeof(uint32_t));
  Klass& klass = *new (memory) Klass;
  klass.answers = no_answers;
  klass.answer_count = 1;
  klass.super = super;
  klass.pointer_free = true;
  klass.interfaces = runtime().low().copy(interfaces);
  std::vector<Klass*> all;
  if (super) {
    klass.depth = super->depth + 1;
    klass.fields_end = super->fields_end;
    klass.pointer_free = super->pointer_free;
    klass.has_finalizer = super->has_finalizer;
    klass.strength = super->strength;
    klass.referent_offset = super->referent_offset;
    klass.vtable_length = inherited_slots;
    klass.vtable_keys = super->vtable_keys;
    std::copy_n(super->display, display_size, klass.display);
    std::copy_n(super->vtable().begin(), inherited_slots, klass.vtable().begin());
    all.assign(super->all_interfaces.begin(), super->all_interfaces.end());
  }
  const auto add = [&](Klass* interface) {
    if (std::find(all.begin(), all.end(), interface) == all.end()) all.push_back(interface);
  };
  // Each interface follows those that it extends, which is the order of initialization.
  for (Klass* interface : interfaces) {
    std::for_each(interface->all_interfaces.begin(), interface->all_interfaces.end(), add);
    add(interface);
  }
  klass.all_interfaces = runtime().low().copy(all);
  return klass;
}

Klass& lay_out_class(const ClassFile& file, Klass* super, std::span<Klass* const> interfaces, ClassLoader* loader,
                     ClassRoots* roots) {
  const auto methods = make_methods(file);
  const bool adds_slots = !(file.flags & (access::interface | access::final_));
  const auto own_slots = adds_slots ? std::count_if(methods.begin(), methods.end(), is_virtual) : 0;
  Klass& klass = derive_class(super, interfaces, static_cast<size_t>(own_slots));
  klass.file = &file;
  klass.loader = loader;
  klass.roots = roots;
  klass.name = file.name;
  klass.flags = file.flags;
  klass.methods = methods;
  klass.method_keys = runtime().low().make_array<uint32_t>(methods.size());
  for (JavaMethod& method : methods) {
    method.holder = &klass;
    klass.method_keys[klass.index_of(method)] = method_key(method.name, method.descriptor);
  }
  klass.resolved = runtime().low().make_array<void*>(file.pool.size());
  make_fields(klass);
  if (klass.is_interface()) return klass;

  note_lifetime(klass);
  fill_vtable(klass, static_cast<size_t>(own_slots));
  if (klass.depth < display_size) {
    klass.display[klass.depth] = low_address(&klass);
    klass.check_offset = static_cast<uint32_t>(offsetof(Klass, display) + klass.depth * sizeof(uint32_t));
  }
  return klass;
}

}  // namespace mda::jit
