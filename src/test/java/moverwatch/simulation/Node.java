package moverwatch.simulation;

import com.azure.core.http.HttpRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import moverwatch.base.Clock;
import moverwatch.db.Connector;
import moverwatch.db.Database;
import moverwatch.run.DaemonClock;
import moverwatch.run.Lease;
import moverwatch.run.Wiring;
import moverwatch.sandbox.workspace.InProcessClient;
import moverwatch.sandbox.workspace.Reply;
import moverwatch.workspace.AzureAccess;
import moverwatch.workspace.Workspace;

/** One process, from its start to its end: the real wiring, with every way to the outside going through a step. */
final class Node implements Clock {
    final DaemonClock daemonClock;
    final Wiring wiring;
    final Lease lease;
    private final String name;
    private final World world;
    private final List<Link> links = new ArrayList<>();
    private boolean dead;
    private boolean renewing;

    Node(String name, World world) {
        this.name = name;
        this.world = world;
        daemonClock = new DaemonClock(this);
        var access = new AzureAccess(
                new InProcessClient(this::http), world.azure.access().credential());
        var workspace = new Workspace(world.azure.settings(), () -> access, Runnable::run, daemonClock);
        wiring = new Wiring(
                new Database(new Connector(this::borrow)),
                () -> workspace,
                config -> null,
                daemonClock,
                world.dice.split());
        lease = new Lease(wiring.lease(), name, daemonClock);
    }

    @Override
    public Instant now() {
        return world.clock.now();
    }

    @Override
    public double jitter() {
        return world.dice.below(100) / 100.0;
    }

    /** The lease's own thread gets its turn here, so a replica that wakes from a freeze first works on without it. */
    @Override
    public void sleep(Duration duration) {
        world.clock.advance(duration);
        step("sleep", 1);
        if (!renewing) {
            renewing = true;
            lease.renewIfDue();
            renewing = false;
        }
    }

    /** {@code danger} multiplies the chance of a crash or a freeze. */
    void step(String what, int danger) {
        requireAlive();
        world.dice.note(name + " " + what);
        boolean inTransaction = links.stream().anyMatch(Link::isInTransaction);
        if (world.dice.strikes(
                inTransaction ? Mishap.CRASH_IN_TRANSACTION : Mishap.CRASH, (inTransaction ? 0.01 : 0.002) * danger)) {
            dead = true;
            List.copyOf(links).forEach(this::giveBack);
            throw new Crash();
        }
        if (!inTransaction) {
            world.between(this, danger);
        }
    }

    boolean isDead() {
        return dead;
    }

    void requireAlive() {
        if (dead) {
            throw new Crash();
        }
    }

    void giveBack(Link link) {
        try {
            if (links.remove(link)) {
                world.idleConnections.push(link.end());
            }
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private Connection borrow() throws SQLException {
        requireAlive();
        Connection idle = world.idleConnections.poll();
        var link = new Link(idle != null ? idle : world.server.dataSource().getConnection(), this, world);
        links.add(link);
        return link.connection();
    }

    private Reply http(HttpRequest request) {
        boolean query = request.getUrl().getPath().endsWith("/query");
        step(query ? "query" : "upload", 3);
        try {
            cutIf(Mishap.HTTP_LOST_BEFORE);
            Reply reply = world.azure.handle(request);
            cutIf(Mishap.HTTP_LOST_AFTER);
            if (!query && reply.status() == 204) {
                world.weather.noteUpload();
            }
            return query && reply.status() == 200 ? world.sabotage.answer(reply, world::shipmentIds) : reply;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void cutIf(Mishap mishap) throws IOException {
        if (world.dice.strikes(mishap, 0.02)) {
            throw new SocketException("Connection reset");
        }
    }
}
