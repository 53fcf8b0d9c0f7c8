// Class layout, dispatch and the table of natives, on the JDK's own classes. None of it runs Java.
#include <doctest/doctest.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/launch/jdk_library.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/tests/jit/bare_runtime.h>

namespace mda::jit {

namespace {

// In the letters of NativeAdapter::shape.
std::string shape_of(const JavaMethod& method) {
  const auto letter = [](ValueKind kind) {
    return info(kind).size_log2 < 2 && kind != ValueKind::void_ ? 'I' : info(kind).letter;
  };
  const Signature signature = method.signature();
  std::string shape(1, letter(signature.result()));
  for (const ValueKind kind : signature.arguments()) shape += letter(kind);
  return shape;
}

}  // namespace

TEST_CASE("fields are packed behind a four-byte header") {
  Klass& integer = load("java/lang/Integer");
  CHECK(integer.declared_field("value")->offset == 4);
  CHECK(integer.instance_size == 8);
  CHECK(integer.pointer_free);
  // modCount, size, elementData: the reference takes the first aligned word after the inherited int.
  Klass& list = load("java/util/ArrayList");
  CHECK(list.declared_field("elementData")->offset == 8);
  CHECK(list.declared_field("size")->offset == 16);
  CHECK_FALSE(list.pointer_free);
}

TEST_CASE("subtyping follows classes, interfaces and arrays") {
  const auto extends = [](std::string_view a, std::string_view b) { return is_subtype(load(a), load(b)); };
  for (int pass = 0; pass < 2; ++pass) {  // the second is answered from the cache
    CHECK(extends("java/util/ArrayList", "java/util/AbstractCollection"));
    CHECK(extends("java/util/ArrayList", "java/lang/Iterable"));
    CHECK_FALSE(extends("java/util/ArrayList", "java/util/Set"));
    CHECK(extends("java/util/List", "java/lang/Object"));
    CHECK(extends("[[Ljava/lang/String;", "[[Ljava/lang/Comparable;"));
    CHECK(extends("[[I", "[Ljava/lang/Cloneable;"));
    CHECK_FALSE(extends("[I", "[Ljava/lang/Object;"));
    CHECK_FALSE(extends("[I", "[J"));
  }
}

TEST_CASE("selection prefers a class's method, then the most specific default") {
  const auto holder = [](std::string_view receiver, std::string_view declarer, std::string_view selector) {
    return select(load(receiver), method_named(load(declarer), selector)).holder->name;
  };
  CHECK(holder("java/util/ArrayList", "java/lang/Iterable", "spliterator") == "java/util/ArrayList");
  CHECK(holder("java/util/AbstractList", "java/lang/Iterable", "spliterator") == "java/util/List");
  CHECK(holder("java/util/ArrayList", "java/lang/Object", "toString") == "java/util/AbstractCollection");
  CHECK(method_named(load("java/lang/Object"), "toString").overridden);
  CHECK_FALSE(try_select(load("java/lang/String"), method_named(load("java/util/List"), "size")));
}

TEST_CASE("every native stands for a method of the JDK, and takes its kinds of argument") {
  load("java/lang/Object");
  for (const auto& [class_name, entries] : jdk_natives().table()) {
    for (const Natives::Entry& entry : entries) {
      if (!entry.is_for(runtime().release()) || entry.selector.empty()) continue;
      const std::string native = std::string{class_name} + "." + std::string{entry.selector};
      const std::string shape = entry.shape;
      int bound = 0;
      for (const JavaMethod& method : load(class_name).methods) {
        if (!matches(method, entry.selector)) continue;
        ++bound;
        const bool never_returns = shape == "V";
        CHECK_MESSAGE((never_returns || shape_of(method).starts_with(shape)), native, " is ", shape, ", not ",
                      shape_of(method));
      }
      CHECK_MESSAGE((bound > 0 || entry.may_be_absent), native, " matches nothing");
    }
  }
}

}  // namespace mda::jit
