package moverwatch.sandbox;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import moverwatch.sandbox.db.SandboxDatabase;
import moverwatch.sandbox.workspace.Faults;
import moverwatch.sandbox.workspace.WorkspaceServer;

/** An imitation of the world outside the daemon: SQL Server with CDC, and Log Analytics, both on loopback. */
public record Sandbox(SandboxDatabase database, WorkspaceServer workspace) implements AutoCloseable {

    public static Sandbox start(Path dir, Faults faults) {
        // The database comes first because it locks the directory against a second sandbox.
        SandboxDatabase database = SandboxDatabase.serve(dir);
        try {
            return new Sandbox(database, WorkspaceServer.start(dir, faults));
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }

    /** The variables that point every command here. */
    public Map<String, String> environment() {
        Map<String, String> variables = new LinkedHashMap<>(database.environment());
        variables.putAll(workspace.environment());
        return variables;
    }

    @Override
    public void close() {
        try (database) {
            workspace.close();
        }
    }
}
