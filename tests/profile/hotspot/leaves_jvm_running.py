"""Starts a JVM in a second thread, as a program that embeds one may, and ends the first. The argument is libjvm.so."""
import ctypes
import sys
import threading

JNI_VERSION_1_8 = 0x10008


def host_jvm() -> None:
    arguments = (ctypes.c_int * 6)(JNI_VERSION_1_8)  # a JavaVMInitArgs with no options
    vm, env = ctypes.c_void_p(), ctypes.c_void_p()
    assert ctypes.CDLL(sys.argv[1]).JNI_CreateJavaVM(ctypes.byref(vm), ctypes.byref(env), arguments) == 0
    print("ready", flush=True)
    sys.stdin.read()


threading.Thread(target=host_jvm).start()
ctypes.CDLL(None).pthread_exit(None)
