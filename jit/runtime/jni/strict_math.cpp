// JDK 17's StrictMath is in libjava. Those functions ignore their JNI arguments, so they are called without the rest of
// JNI, which would take longer than they do.
#include <fmt/core.h>
#include <mda/jit/runtime/jni/jni.h>

#include <cmath>

namespace mda::jit {
namespace {

template <Literal name, class... Args>
double call_strict(Args... arguments) {
  using Function = double(void*, void*, Args...);
  static std::atomic<Function*> function;
  return made_once(function, [] {
    return reinterpret_cast<Function*>(libjava_function(fmt::format("Java_java_lang_StrictMath_{}", name.text)));
  })(nullptr, nullptr, arguments...);
}

template <Literal name>
struct StrictUnary {
  double operator()(double x) const { return call_strict<name>(x); }
};

template <Literal... names>
void add_strict_unary(Natives& natives) {
  (natives.add(names.text, StrictUnary<names>{}).until(17), ...);
}

}  // namespace

void add_strict_math_natives(Natives& natives) {
  natives.in("java/lang/StrictMath")
      .leaf("sqrt", [](double x) { return std::sqrt(x); })
      .add("atan2", [](double y, double x) { return call_strict<"atan2">(y, x); })
      .until(17);
  add_strict_unary<"sin", "cos", "tan", "asin", "acos", "atan", "log", "log10", "sinh", "cosh", "tanh", "expm1",
                   "log1p">(natives);
}

}  // namespace mda::jit
