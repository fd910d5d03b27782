package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The stored settings. Reading takes no lock, so triggers can do it while capture runs. */
final class ServerSettings {
    private final Sql sql;
    private final Map<ServerSetting, String> values = new ConcurrentHashMap<>();

    ServerSettings(Sql sql) throws SQLException {
        this.sql = sql;
        sql.list(
                        "SELECT name, setting FROM sandbox.settings",
                        row -> Map.entry(ServerSetting.valueOf(row.getString(1)), row.getString(2)))
                .forEach(stored -> values.put(stored.getKey(), stored.getValue()));
    }

    String text(ServerSetting setting) {
        return values.getOrDefault(setting, setting.initial());
    }

    long number(ServerSetting setting) {
        return Long.parseLong(text(setting));
    }

    boolean isOn(ServerSetting setting) {
        return Boolean.parseBoolean(text(setting));
    }

    void set(ServerSetting setting, Object value) throws SQLException {
        sql.run("MERGE INTO sandbox.settings KEY (name) VALUES (?, ?)", setting.name(), value.toString());
        values.put(setting, value.toString());
    }

    int nextObjectId() throws SQLException {
        int id = (int) number(ServerSetting.LAST_OBJECT_ID) + 1;
        set(ServerSetting.LAST_OBJECT_ID, id);
        return id;
    }
}
