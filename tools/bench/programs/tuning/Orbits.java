// Floating-point fields: bodies moving under each other's gravity.
public class Orbits extends Benchmark {
  static final class Body {
    double x, y, z, vx, vy, vz, mass;

    void attract(Body other, double step) {
      double dx = x - other.x, dy = y - other.y, dz = z - other.z;
      double squared = dx * dx + dy * dy + dz * dz + 0.01;
      double force = step / (squared * Math.sqrt(squared));
      accelerate(dx, dy, dz, -force * other.mass);
      other.accelerate(dx, dy, dz, force * mass);
    }

    void accelerate(double dx, double dy, double dz, double by) {
      vx += dx * by;
      vy += dy * by;
      vz += dz * by;
    }

    void move(double step) {
      x += vx * step;
      y += vy * step;
      z += vz * step;
    }
  }

  static void advance(Body[] bodies, double step) {
    for (int i = 0; i < bodies.length; i++) {
      for (int j = i + 1; j < bodies.length; j++) bodies[i].attract(bodies[j], step);
    }
    for (Body body : bodies) body.move(step);
  }

  long run() {
    Body[] bodies = new Body[8];
    for (int i = 0; i < bodies.length; i++) {
      Body body = bodies[i] = new Body();
      body.mass = i == 0 ? 40 : (1 + random(10)) / 1000.0;
      body.x = 2 * i;
      body.z = random(10) / 50.0;
      body.vy = i == 0 ? 0 : Math.sqrt(40 / body.x);
    }
    for (int i = scaled(200000); i > 0; i--) advance(bodies, 0.01);
    double sum = 0;
    for (Body body : bodies) sum += body.x + body.y + body.z;
    return Double.doubleToLongBits(sum);
  }

  public static void main(String[] args) throws Exception { new Orbits().measure(args); }
}
