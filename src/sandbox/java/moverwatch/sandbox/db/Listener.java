package moverwatch.sandbox.db;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.h2.server.TcpServer;

/** Serves one database over TCP, on a free port of 127.0.0.1. */
final class Listener implements AutoCloseable {
    private final TcpServer server = new TcpServer();

    Listener(String database) throws IOException {
        // The key is the only name that clients can ask for.
        server.init("-tcpDaemon", "-key", "sandbox", database);
        // H2's own start() binds every address, unless a system property was set before H2 was first loaded.
        ServerSocket socket = new ServerSocket(0, 0, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        try {
            set("serverSocket", socket);
            set("port", socket.getLocalPort());
            Method prepare = TcpServer.class.getDeclaredMethod("initManagementDb");
            prepare.setAccessible(true);
            prepare.invoke(server);
        } catch (ReflectiveOperationException e) {
            socket.close();
            throw new LinkageError("This version of H2 starts its server differently.", e);
        }
        Thread accepting = new Thread(server::listen, "sandbox-sql");
        accepting.setDaemon(true);
        accepting.start();
    }

    String url() {
        return "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/sandbox";
    }

    private void set(String name, Object value) throws ReflectiveOperationException {
        Field field = TcpServer.class.getDeclaredField(name);
        field.setAccessible(true);
        field.set(server, value);
    }

    @Override
    public void close() {
        server.stop();
    }
}
