package moverwatch.soak;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import moverwatch.base.Threads;

/** A loopback TCP proxy between one daemon and the database. It can be cut, and it hears the statements that pass. */
final class Wire implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("(?<=//)([^/:;]+)(?::(\\d+))?");

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final String url;
    private volatile Consumer<String> ear = text -> {};

    Wire(String databaseUrl) throws IOException {
        Matcher address = ADDRESS.matcher(databaseUrl);
        if (!address.find()) {
            throw new IllegalArgumentException("The database's URL must name HOST:PORT.");
        }
        var database = new InetSocketAddress(
                address.group(1), Integer.parseInt(Objects.requireNonNullElse(address.group(2), "1433")));
        url = address.replaceFirst("127.0.0.1:" + listener.getLocalPort());
        Threads.start("wire", () -> accept(database));
    }

    /** The database's URL by way of this proxy. */
    String url() {
        return url;
    }

    /** The latch opens as the daemon next sends a statement with this text. */
    CountDownLatch listenFor(String text) {
        var heard = new CountDownLatch(1);
        ear = sent -> {
            if (sent.contains(text)) {
                heard.countDown();
            }
        };
        return heard;
    }

    void cut() {
        sockets.forEach(this::drop);
    }

    private void accept(InetSocketAddress database) {
        try {
            while (true) {
                Socket daemon = listener.accept();
                var server = new Socket(database.getAddress(), database.getPort());
                sockets.addAll(List.of(daemon, server));
                Threads.start("up", () -> copy(daemon, server, true));
                Threads.start("down", () -> copy(server, daemon, false));
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void copy(Socket from, Socket to, boolean listening) {
        byte[] buffer = new byte[16_384];
        try {
            to.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                to.getOutputStream().write(buffer, 0, length);
                if (listening) {
                    // Both protocols send text as UTF-16, in which ASCII is every other byte.
                    ear.accept(new String(buffer, 0, length, StandardCharsets.ISO_8859_1).replace("\0", ""));
                }
            }
        } catch (IOException e) {
            // One end has gone, and the other follows.
        } finally {
            drop(from);
            drop(to);
        }
    }

    private void drop(Socket socket) {
        try (socket) {
            sockets.remove(socket);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
