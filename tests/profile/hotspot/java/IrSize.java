import java.lang.reflect.Executable;

/** Sets a method's compiled IR size to 4321 through JVMCI, by reflection so that it compiles for JDK 8. */
public class IrSize {
  static int sized(int i) { return i % 2 == 0 ? 1 : 2; }

  static Object call(String type, Object receiver, String name, Class<?>[] types, Object... values) throws Exception {
    return Class.forName("jdk.vm.ci." + type).getMethod(name, types).invoke(receiver, values);
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 5000; i++) sized(i);
    Object runtime = call("runtime.JVMCI", null, "getRuntime", null);
    Object backend = call("runtime.JVMCIRuntime", runtime, "getHostJVMCIBackend", null);
    Object access = call("runtime.JVMCIBackend", backend, "getMetaAccess", null);
    Object method = call("meta.MetaAccessProvider", access, "lookupJavaMethod", new Class<?>[] {Executable.class},
        IrSize.class.getDeclaredMethod("sized", int.class));
    Object profile = call("meta.ResolvedJavaMethod", method, "getProfilingInfo", null);
    call("meta.ProfilingInfo", profile, "setCompilerIRSize", new Class<?>[] {Class.class, int.class},
        IrSize.class, 4321);
    System.out.println("ready");
    System.in.read();
  }
}
