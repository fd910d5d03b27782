package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import moverwatch.change.Lsn;
import org.h2.util.JSR310Utils;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/** One call of a routine. An argument that was left out is NULL. */
final class RoutineCall {
    private static final Pattern LISTED = Pattern.compile("(?:\\[(?:[^\\]]|\\]\\])*+\\]|[^,\\[])++");

    final Imitation server;
    private final Connection caller;
    private final Value[] arguments;

    @FunctionalInterface
    interface Query {
        ResultSet run(RoutineCall call) throws SQLException;
    }

    RoutineCall(Connection caller, Value... arguments) {
        this.server = Imitation.of(caller);
        this.caller = caller;
        this.arguments = arguments;
    }

    /** H2 also calls a procedure while it prepares the statement, and then any columns will do. */
    ResultSet answer(Query query) throws SQLException {
        if (caller.getMetaData().getURL().equals("jdbc:columnlist:connection")) {
            return new Answer("Unknown int").rows();
        }
        return server.locked(() -> {
            server.requireCdc();
            return query.run(this);
        });
    }

    boolean isOwner() {
        return Sql.session(caller).getUser().isAdmin();
    }

    void requireOwner() throws SQLException {
        if (!isOwner()) {
            throw Sql.error(22904, "Only a member of db_owner may change what CDC captures.");
        }
    }

    int count() {
        return arguments.length;
    }

    @Nullable
    String text(int place) {
        return value(place).getString();
    }

    String requiredText(int place) throws SQLException {
        return required(place).getString();
    }

    int number(int place) throws SQLException {
        return required(place).getInt();
    }

    boolean flag(int place, boolean otherwise) {
        return isNull(place) ? otherwise : value(place).getBoolean();
    }

    /** Padded or cut to ten bytes, as a binary(10) parameter is. */
    @Nullable
    Lsn lsn(int place) {
        return isNull(place) ? null : Lsn.of(Arrays.copyOf(value(place).getBytes(), 10));
    }

    LocalDateTime time(int place) throws SQLException {
        return JSR310Utils.valueToLocalDateTime(required(place), Sql.session(caller));
    }

    /** The items of a list with commas between, still quoted. */
    List<String> items(int place) {
        return LISTED.matcher(Objects.toString(text(place), ""))
                .results()
                .map(item -> item.group().strip())
                .toList();
    }

    List<String> names(int place) {
        return items(place).stream().map(SqlText::unquote).toList();
    }

    boolean isNull(int place) {
        return value(place) instanceof ValueNull;
    }

    private Value value(int place) {
        return place < arguments.length ? arguments[place] : ValueNull.INSTANCE;
    }

    private Value required(int place) throws SQLException {
        if (isNull(place)) {
            throw Sql.error(50012, "Argument " + (place + 1) + " of this procedure must be given.");
        }
        return arguments[place];
    }
}
