import java.lang.module.*;
import java.lang.reflect.Executable;
import sun.hotspot.WhiteBox;

// Has HotSpot compile every method and constructor of a JDK module at tier 3, as `mdarun --compile-all` does.
public class CompileModule {
  public static void main(String[] args) throws Exception {
    WhiteBox vm = new WhiteBox();
    try (ModuleReader reader = ModuleFinder.ofSystem().find(args[0]).orElseThrow().open()) {
      for (String file : reader.list().filter(name -> name.endsWith(".class") && name.contains("/")).toList()) {
        Class<?> type = Class.forName(file.replace(".class", "").replace('/', '.'), false, null);
        for (Executable method : type.getDeclaredMethods()) compile(vm, method);
        for (Executable constructor : type.getDeclaredConstructors()) compile(vm, constructor);
      }
    }
    System.exit(0); // some initializers start threads
  }

  static void compile(WhiteBox vm, Executable method) {
    int bodiless = java.lang.reflect.Modifier.ABSTRACT | java.lang.reflect.Modifier.NATIVE;
    try {
      if ((method.getModifiers() & bodiless) == 0) vm.enqueueMethodForCompilation0(method, 3, -1);
    } catch (Error e) {
      // The request initializes the class, which a few classes refuse.
    }
  }
}
