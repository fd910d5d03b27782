package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Map;
import java.util.TreeSet;

/** The zone names of AT TIME ZONE that the sandbox knows. Java has no public table of them. */
final class Zones {
    private static final Map<String, String> IDS = Map.ofEntries(
            Map.entry("UTC", "UTC"),
            Map.entry("Pacific Standard Time", "America/Los_Angeles"),
            Map.entry("Mountain Standard Time", "America/Denver"),
            Map.entry("Central Standard Time", "America/Chicago"),
            Map.entry("Eastern Standard Time", "America/New_York"),
            Map.entry("GMT Standard Time", "Europe/London"),
            Map.entry("W. Europe Standard Time", "Europe/Berlin"),
            Map.entry("Central Europe Standard Time", "Europe/Budapest"),
            Map.entry("Central European Standard Time", "Europe/Warsaw"),
            Map.entry("Romance Standard Time", "Europe/Paris"),
            Map.entry("India Standard Time", "Asia/Kolkata"),
            Map.entry("China Standard Time", "Asia/Shanghai"),
            Map.entry("Tokyo Standard Time", "Asia/Tokyo"),
            Map.entry("AUS Eastern Standard Time", "Australia/Sydney"));

    private Zones() {}

    static ZoneId named(String name) throws SQLException {
        for (var known : IDS.entrySet()) {
            if (known.getKey().equalsIgnoreCase(name)) {
                return ZoneId.of(known.getValue());
            }
        }
        throw Sql.error(
                50012,
                "The server does not know that time zone. The sandbox has: "
                        + String.join(", ", new TreeSet<>(IDS.keySet())) + ".");
    }
}
