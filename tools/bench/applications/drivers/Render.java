// Sunflow's ray tracer.
import org.sunflow.SunflowAPI;
import org.sunflow.core.display.FileDisplay;
import org.sunflow.system.UI;

public class Render {
  public static void main(String[] args) {
    UI.verbosity(0);
    SunflowAPI.create("scene.sc", 0).render(SunflowAPI.DEFAULT_OPTIONS, new FileDisplay("scene.png"));
  }
}
