// Objects: a priority scheduler whose tasks pass messages through linked mailboxes.
public class Scheduler extends Benchmark {
  enum State { READY, WAITING, SLEEPING }

  static final class Message {
    Message next;
    Task origin;
    int hops;
    final int[] payload = new int[4];
  }

  static final class Mailbox {
    private Message first;
    private Message last;

    boolean isEmpty() { return first == null; }

    void put(Message message) {
      message.next = null;
      if (isEmpty()) first = message;
      else last.next = message;
      last = message;
    }

    Message take() {
      Message message = first;
      first = message.next;
      return message;
    }
  }

  static final class Kernel {
    private final Task[] heads = new Task[4];
    private final Task[] tails = new Task[4];
    private final Task[] timerWheel = new Task[16];
    private int now;
    long delivered;

    void makeReady(Task task) {
      task.state = State.READY;
      task.next = null;
      if (heads[task.priority] == null) heads[task.priority] = task;
      else tails[task.priority].next = task;
      tails[task.priority] = task;
    }

    void send(Task to, Message message) {
      delivered += ++message.hops;
      to.mailbox.put(message);
      if (to.state == State.WAITING) makeReady(to);
    }

    void sleep(Task task, int ticks) {
      int slot = (now + ticks) % timerWheel.length;
      task.state = State.SLEEPING;
      task.next = timerWheel[slot];
      timerWheel[slot] = task;
    }

    private Task mostUrgent() {
      for (int priority = 0; priority < heads.length; priority++) {
        Task task = heads[priority];
        if (task == null) continue;
        heads[priority] = task.next;
        return task;
      }
      return null;
    }

    void tick() {
      int slot = ++now % timerWheel.length;
      while (timerWheel[slot] != null) {
        Task woken = timerWheel[slot];
        timerWheel[slot] = woken.next;
        makeReady(woken);
      }
      Task task = mostUrgent();
      if (task == null) return;
      if (!task.mailbox.isEmpty()) task.handle(this, task.mailbox.take());
      if (task.state == State.SLEEPING) return;
      if (task.mailbox.isEmpty()) task.state = State.WAITING;
      else makeReady(task);
    }
  }

  abstract static class Task {
    final int priority;
    final Mailbox mailbox = new Mailbox();
    State state = State.WAITING;
    Task next;

    Task(int priority) { this.priority = priority; }
    abstract void handle(Kernel kernel, Message message);
  }

  static final class Client extends Task {
    private final Task server;
    private int serial;

    Client(Task server, int serial) {
      super(3);
      this.server = server;
      this.serial = serial;
    }

    void handle(Kernel kernel, Message reply) {
      Message request = reply.hops > 40 ? new Message() : reply;
      request.origin = this;
      serial = serial * 5 + reply.payload[3] + 1;
      for (int i = 0; i < request.payload.length; i++) request.payload[i] = serial >>> 5 * i & 255;
      kernel.send(server, request);
    }
  }

  static final class Router extends Task {
    private final Task[] routes;

    Router(Task... routes) {
      super(1);
      this.routes = routes;
    }

    void handle(Kernel kernel, Message message) { kernel.send(routes[message.payload[1] % routes.length], message); }
  }

  static final class Cache extends Task {
    private final int[] keys = new int[64];
    private final Task backing;

    Cache(Task backing) {
      super(2);
      this.backing = backing;
    }

    void handle(Kernel kernel, Message message) {
      int key = message.payload[2];
      boolean hit = keys[key % keys.length] == key;
      keys[key % keys.length] = key;
      kernel.send(hit ? message.origin : backing, message);
    }
  }

  static final class Device extends Task {
    private final int latency;

    Device(int latency) {
      super(0);
      this.latency = latency;
    }

    void handle(Kernel kernel, Message message) {
      for (int i = 1; i < message.payload.length; i++) message.payload[i] += message.payload[i - 1];
      kernel.send(message.origin, message);
      kernel.sleep(this, latency);
    }
  }

  long run() {
    Kernel kernel = new Kernel();
    Task disk = new Device(5);
    Task router = new Router(new Cache(disk), new Cache(new Device(9)), new Router(new Device(2), disk));
    for (int i = 0; i < 24; i++) kernel.send(new Client(router, random(1000)), new Message());
    for (int i = scaled(1500000); i > 0; i--) kernel.tick();
    return kernel.delivered;
  }

  public static void main(String[] args) throws Exception { new Scheduler().measure(args); }
}
