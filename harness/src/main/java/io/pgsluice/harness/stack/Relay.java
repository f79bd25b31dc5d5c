package io.pgsluice.harness.stack;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A loopback network path to one of the stack's servers, whose connections can be cut or left
 * hanging.
 */
public final class Relay implements AutoCloseable {
  private static final class Link {
    final Socket client;
    final Socket server;
    volatile boolean hanging;

    Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }
  }

  private record Trigger(long bytes, Runnable action) {}

  private final AtomicReference<Trigger> trigger = new AtomicReference<>();
  private final Postgres server;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();

  public Relay(Postgres server) {
    this.server = server;
    try {
      listener = new ServerSocket(Ports.free(), 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spawn(this::accept);
  }

  public Postgres address() {
    return new Postgres("127.0.0.1", listener.getLocalPort());
  }

  /** Closes the connections that are open now. */
  public void cut() {
    links.forEach(this::drop);
  }

  /**
   * The connections that are open now pass nothing more, not even their end. Returns how many they
   * are.
   */
  public int hang() {
    links.forEach(link -> link.hanging = true);
    return links.size();
  }

  /** Holds the first connection that has passed this many bytes one way, while the action runs. */
  public void onceAfter(long bytes, Runnable action) {
    trigger.set(new Trigger(bytes, action));
  }

  @Override
  public void close() {
    shut(listener);
    cut();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        connect(listener.accept());
      } catch (IOException closed) {
        // The loop's condition tells.
      }
    }
  }

  private void connect(Socket client) {
    try {
      Link link = new Link(client, new Socket(server.host(), server.port()));
      links.add(link);
      spawn(() -> pass(link, link.client, link.server));
      spawn(() -> pass(link, link.server, link.client));
    } catch (IOException serverDown) {
      shut(client);
    }
  }

  private void pass(Link link, Socket from, Socket to) {
    byte[] buffer = new byte[64 << 10];
    long passed = 0;
    try {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      OutputStream out = to.getOutputStream();
      for (int length = in.read(buffer); length >= 0 && !link.hanging; length = in.read(buffer)) {
        out.write(buffer, 0, length);
        passed += length;
        Trigger armed = trigger.get();
        if (armed != null && passed > armed.bytes() && trigger.compareAndSet(armed, null)) {
          armed.action().run();
        }
      }
    } catch (IOException ended) {
      // An error ends the link as the end of its stream does.
    }
    if (!link.hanging) {
      drop(link);
    }
  }

  private void drop(Link link) {
    links.remove(link);
    shut(link.client);
    shut(link.server);
  }

  private static void shut(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void spawn(Runnable job) {
    Thread thread = new Thread(job, "relay");
    thread.setDaemon(true);
    thread.start();
  }
}
