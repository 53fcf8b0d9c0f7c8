// Floating point in short-lived objects: traces spheres and a floor, with shadows and reflections.
public class RayTracer extends Benchmark {
  record Vector(double x, double y, double z) {
    Vector plus(Vector v) { return new Vector(x + v.x, y + v.y, z + v.z); }
    Vector minus(Vector v) { return new Vector(x - v.x, y - v.y, z - v.z); }
    Vector times(double k) { return new Vector(x * k, y * k, z * k); }
    double dot(Vector v) { return x * v.x + y * v.y + z * v.z; }
    Vector unit() { return times(1 / Math.sqrt(dot(this))); }
  }

  record Ray(Vector origin, Vector direction) {}

  record Hit(Surface surface, double distance) {}

  interface Surface {
    double distanceAlong(Ray ray); // negative on a miss
    Vector normalAt(Vector point);
    Vector colourAt(Vector point);
  }

  record Sphere(Vector centre, double radius, Vector colour) implements Surface {
    public double distanceAlong(Ray ray) {
      Vector offset = centre.minus(ray.origin());
      double along = offset.dot(ray.direction());
      double squared = radius * radius - offset.dot(offset) + along * along;
      return squared < 0 ? -1 : along - Math.sqrt(squared);
    }

    public Vector normalAt(Vector point) { return point.minus(centre).unit(); }
    public Vector colourAt(Vector point) { return colour; }
  }

  record Floor() implements Surface {
    public double distanceAlong(Ray ray) { return -ray.origin().y() / ray.direction().y(); }
    public Vector normalAt(Vector point) { return new Vector(0, 1, 0); }

    public Vector colourAt(Vector point) {
      boolean dark = ((int) Math.floor(point.x()) + (int) Math.floor(point.z())) % 2 == 0;
      return dark ? new Vector(0.1, 0.1, 0.2) : new Vector(0.9, 0.9, 0.8);
    }
  }

  private final Surface[] scene = new Surface[9];
  private final Vector light = new Vector(-4, 9, -3);

  Hit nearest(Ray ray) {
    Hit nearest = null;
    for (Surface surface : scene) {
      double distance = surface.distanceAlong(ray);
      double limit = nearest == null ? 1e3 : nearest.distance();
      if (distance > 1e-6 && distance < limit) nearest = new Hit(surface, distance);
    }
    return nearest;
  }

  Vector trace(Ray ray, int bounces) {
    Hit hit = nearest(ray);
    if (hit == null) return new Vector(0.2, 0.3, 0.6);
    Vector point = ray.origin().plus(ray.direction().times(hit.distance()));
    Vector normal = hit.surface().normalAt(point);
    Vector toLight = light.minus(point).unit();
    double lit = nearest(new Ray(point, toLight)) == null ? Math.max(0, normal.dot(toLight)) : 0;
    Vector colour = hit.surface().colourAt(point).times(0.1 + lit);
    if (bounces == 0) return colour;
    Vector mirrored = ray.direction().minus(normal.times(2 * normal.dot(ray.direction())));
    return colour.plus(trace(new Ray(point, mirrored), bounces - 1).times(0.4));
  }

  long run() {
    scene[0] = new Floor();
    for (int i = 1; i < scene.length; i++) {
      Vector centre = new Vector(random(80) / 10.0 - 4, 1, 2 + random(60) / 10.0);
      scene[i] = new Sphere(centre, 0.5 + random(5) / 10.0, new Vector(i / 9.0, 0.5, 1 - i / 9.0));
    }
    Vector eye = new Vector(0, 2, -4);
    int rows = scaled(200);
    long sum = 0;
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < 400; column++) {
        Vector colour = trace(new Ray(eye, new Vector(column / 400.0 - 0.5, 0.1 - 0.6 * row / rows, 1).unit()), 3);
        sum = sum * 31 + (int) (colour.x() * 255) + (int) (colour.y() * 255) + (int) (colour.z() * 255);
      }
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new RayTracer().measure(args); }
}
