// The loaded classes. The JDK's and the class path's share one name space, in which the JDK's are found first.
#pragma once

#include <mda/jit/runtime/class_loader.h>
#include <mda/jit/runtime/loader_constraints.h>

#include <functional>
#include <unordered_map>

namespace mda::jit {

class ClassPath;
class JdkImage;

class Classes {
 public:
  Classes(const JdkImage& jdk, ClassPath& class_path) : jdk_(jdk), class_path_(class_path) {}

  // Names are as in class files: "java/lang/String", "[I". The first two throw JavaException for a bad class.
  Klass& load(std::string_view name, ClassLoader* loader = nullptr);      // NoClassDefFoundError if there is none
  Klass* try_load(std::string_view name, ClassLoader* loader = nullptr);  // null if there is none
  Klass* try_load(std::string_view name, ClassLoader* loader,
                  Object*& absence);  // with what the loader threw, if anything
  // Null unless the loader has answered for it, or for an array's innermost element.
  Klass* peek(std::string_view name, ClassLoader* loader = nullptr);
  Klass& load_type(std::string_view descriptor, ClassLoader* loader);

  // These never throw or run Java.
  Klass& array_of(Klass& element);
  Klass& primitive(ValueKind kind);
  Klass& primitive_array(ValueKind kind) { return array_of(primitive(kind)); }

  struct Definition {
    std::string_view name;  // what it must be called, if not empty; a hidden class is named after it instead
    Klass::Origin origin;
    std::string_view location{};
    ClassLoader* loader = nullptr;
    bool is_hidden = false;
    Klass* host = nullptr;
    ClassRoots* roots = nullptr;  // if not its loader's
  };
  Klass& define(Bytes bytes, const Definition& definition);  // from a copy of the bytes
  // A hidden class that the VM has written. It has its host's access rights.
  Klass& define_generated(Bytes bytes, Klass& host);
  // A name for a generated class that no other has: "Host$$Lambda$7".
  std::string generated_name(const Klass& host, std::string_view purpose);

  // In the order of loading, with arrays and hidden classes. It needs the VM's lock, which all the others take.
  std::span<Klass* const> all() const { return all_; }

  LoaderConstraints constraints{*this};

 private:
  enum class From : uint8_t { image, generator, program };
  ClassTable& table_of(ClassLoader* loader) { return loader != nullptr ? loader->classes : by_name_; }
  Klass* find_built_in(std::string_view name);
  void constrain_overrides(const Klass& klass);
  Klass& define(Bytes bytes, const Definition& source, From from);
  Klass& load_super(const ClassFile& file, std::string_view name, bool is_interface, ClassLoader* loader);
  Klass& add(Klass& klass);
  Klass& make_array_class(Klass& element);
  Klass* find_array(std::string_view name, const std::function<Klass*(std::string_view)>& find);

  const JdkImage& jdk_;
  ClassPath& class_path_;
  ClassTable by_name_;
  std::vector<Klass*> all_;
  size_t generated_count_ = 0, hidden_count_ = 0;

  std::array<Klass*, std::size(kind_table)> primitives_{};
};

// The java.lang.Class of a class, made on first demand without running Java, and pinned.
Object* mirror_of(Klass& klass);
Klass& klass_of(Object* mirror);
int32_t modifiers_of(Klass& klass);  // as reflection reports them
InnerClass own_inner_entry(const Klass& klass);
// Where a mirror holds the 32-bit address of the Klass that it stands for.
inline constexpr uint32_t mirror_klass_offset = first_field_offset;

}  // namespace mda::jit
