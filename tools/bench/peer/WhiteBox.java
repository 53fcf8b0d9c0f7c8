package sun.hotspot;

// The part of HotSpot's testing interface (-XX:+WhiteBoxAPI) that asks for a compilation. The VM fixes these names.
public class WhiteBox {
  static { registerNatives(); }

  private static native void registerNatives();
  public native boolean enqueueMethodForCompilation0(java.lang.reflect.Executable method, int level, int entryBci);
}
