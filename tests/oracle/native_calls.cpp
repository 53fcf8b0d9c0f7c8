// The JNI library of tests/programs/NativeCalls.java.
#include <jni.h>

#include <algorithm>
#include <string>
#include <thread>

namespace {

JavaVM* java_vm = nullptr;
jobject strong_reference = nullptr, weak_reference = nullptr;

jint tripled(JNIEnv*, jclass, jint n) { return 3 * n; }

jobject boxed(JNIEnv* env, jfloat value) {
  jclass box = env->FindClass("java/lang/Float");
  jvalue argument;
  argument.f = value;
  return env->NewObjectA(box, env->GetMethodID(box, "<init>", "(F)V"), &argument);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): JNI names these
extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  java_vm = vm;
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  std::string name = "registered", type = "(I)I";
  const JNINativeMethod method{name.data(), type.data(), reinterpret_cast<void*>(&tripled)};
  return env->RegisterNatives(env->FindClass("NativeCalls"), &method, 1) == JNI_OK ? JNI_VERSION_1_8 : JNI_ERR;
}

JNIEXPORT jdouble Java_NativeCalls_mix(JNIEnv* env, jclass, jbyte a, jchar b, jshort c, jint d, jlong e, jfloat f,
                                       jdouble g, jboolean h, jstring i, jint j, jdouble k, jdouble l, jdouble m,
                                       jdouble n, jdouble o, jdouble p, jfloat q, jlong r) {
  const jlong whole = a + 2 * b + 3 * c + 4 * d + e + 5 * h + env->GetStringLength(i) + 6 * j + 7 * r;
  return static_cast<double>(whole) + f + g + k + 2 * l + 3 * m + 4 * n + 5 * o + 6 * p + 7 * q;
}

JNIEXPORT jbyte Java_NativeCalls_narrow__I(JNIEnv*, jclass, jint value) { return static_cast<jbyte>(value); }
JNIEXPORT jbyte Java_NativeCalls_narrow__J(JNIEnv*, jclass, jlong value) { return static_cast<jbyte>(-value); }

// Its references must outlast the collections that the callback brings about.
JNIEXPORT jobjectArray Java_NativeCalls_callBack(JNIEnv* env, jobject self, jint n, jintArray numbers, jstring text) {
  env->PushLocalFrame(8);
  jclass own_class = env->GetObjectClass(self);
  const char* utf = env->GetStringUTFChars(text, nullptr);
  jobjectArray result = env->NewObjectArray(2, env->GetSuperclass(own_class),
                                            env->NewStringUTF(std::to_string(std::string{utf}.size()).c_str()));
  jstring copy = env->NewStringUTF(utf);
  env->ReleaseStringUTFChars(text, utf);
  jint* elements = env->GetIntArrayElements(numbers, nullptr);
  const jfloat scaled = env->CallFloatMethod(self, env->GetMethodID(own_class, "scale", "(FJCLjava/lang/Object;)F"),
                                             1.5F, jlong{n}, jchar{'m'}, copy);
  elements[0] += n;
  env->ReleaseIntArrayElements(numbers, elements, 0);
  auto* direct = static_cast<jint*>(env->GetPrimitiveArrayCritical(numbers, nullptr));
  std::swap(direct[1], direct[2]);
  env->ReleasePrimitiveArrayCritical(numbers, direct, 0);
  env->SetIntArrayRegion(numbers, 2, 1, &n);
  env->SetObjectArrayElement(result, 1, boxed(env, scaled));
  jfieldID shared = env->GetStaticFieldID(own_class, "shared", "J"), own = env->GetFieldID(own_class, "own", "D");
  env->SetStaticLongField(own_class, shared, env->GetStaticLongField(own_class, shared) + n);
  env->SetDoubleField(self, own, env->GetDoubleField(self, own) + 0.125);
  return static_cast<jobjectArray>(env->PopLocalFrame(result));
}

JNIEXPORT jint Java_NativeCalls_fail(JNIEnv* env, jclass own_class, jint how) {
  jint element = 0;
  if (how == 0) env->ThrowNew(env->FindClass("java/lang/ArithmeticException"), "from C");
  if (how == 1 || how == 5) env->CallStaticVoidMethod(own_class, env->GetStaticMethodID(own_class, "raise", "()V"));
  if (how == 2) env->GetIntArrayRegion(env->NewIntArray(1), 1, 1, &element);
  if (how == 3) env->FindClass("Absent");
  if (how == 4) env->GetFieldID(own_class, "shared", "J");
  const jint is_pending = env->ExceptionCheck();
  if (how == 5) env->ExceptionClear();
  return is_pending;
}

JNIEXPORT void Java_NativeCalls_keep(JNIEnv* env, jclass, jobject strong, jobject weak) {
  strong_reference = env->NewGlobalRef(strong);
  weak_reference = env->NewWeakGlobalRef(weak);
}

JNIEXPORT jobject Java_NativeCalls_kept(JNIEnv*, jclass, jboolean weak) {
  return weak != 0 ? weak_reference : strong_reference;
}

JNIEXPORT void Java_NativeCalls_lock(JNIEnv* env, jclass, jobject object, jboolean enters) {
  enters != 0 ? env->MonitorEnter(object) : env->MonitorExit(object);
}

JNIEXPORT jobject Java_NativeCalls_fromNewThread(JNIEnv*, jclass) {
  jobject name = nullptr;
  std::thread{[&] {
    JNIEnv* env = nullptr;
    std::string wanted = "from C";
    JavaVMAttachArgs settings{JNI_VERSION_1_8, wanted.data(), nullptr};
    java_vm->AttachCurrentThread(reinterpret_cast<void**>(&env), &settings);
    jclass own_class = env->FindClass("NativeCalls");
    name = env->NewGlobalRef(env->CallStaticObjectMethod(
        own_class, env->GetStaticMethodID(own_class, "threadName", "()Ljava/lang/String;")));
    java_vm->DetachCurrentThread();
  }}.join();
  return name;
}

JNIEXPORT jobject Java_NativeCalls_reverse(JNIEnv* env, jclass, jobject buffer) {
  static char reversed[4];
  const char* bytes = static_cast<char*>(env->GetDirectBufferAddress(buffer));
  std::reverse_copy(bytes, bytes + env->GetDirectBufferCapacity(buffer), reversed);
  return env->NewDirectByteBuffer(reversed, sizeof reversed);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
