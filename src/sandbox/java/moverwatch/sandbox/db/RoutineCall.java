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
import org.h2.jdbc.JdbcResultSet;
import org.h2.result.ResultInterface;
import org.h2.schema.FunctionAlias;
import org.h2.util.JSR310Utils;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/** One call of a routine. An argument that was left out is NULL. */
final class RoutineCall {
    private static final Pattern LISTED = Pattern.compile("(?:\\[(?:[^\\]]|\\]\\])*+\\]|[^,\\[])++");
    private static final Pattern BRACKETED = Pattern.compile("\\G *((?:[^\\]]|\\]\\]|\\](?!,))*+\\]),");

    final Imitation server;
    private final Connection caller;
    private final Value[] arguments;

    @FunctionalInterface
    interface Query {
        ResultInterface run(RoutineCall call) throws SQLException;
    }

    RoutineCall(Connection caller, Value... arguments) {
        this.server = Imitation.of(caller);
        this.caller = caller;
        this.arguments = arguments;
    }

    /** H2 also calls a routine while it prepares a statement, to learn its columns. */
    static boolean isPreparing(Connection caller) throws SQLException {
        return caller.getMetaData().getURL().equals("jdbc:columnlist:connection");
    }

    /** While H2 only prepares the call of a procedure, any columns will do. */
    ProcedureResult answer(Query query) throws SQLException {
        if (isPreparing(caller)) {
            return ProcedureResult.of(result(new Answer("Unknown int").rows()));
        }
        return server.locked(() -> {
            server.requireCdc();
            return ProcedureResult.of(query.run(this));
        });
    }

    /** In H2's own form. Its copy of a query's rows would pass through java.sql's times, and lose digits and zones. */
    ResultInterface result(ResultSet rows) {
        return rows instanceof JdbcResultSet query
                ? query.getResult()
                : FunctionAlias.JavaMethod.resultSetToResult(Sql.session(caller), rows, Integer.MAX_VALUE);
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

    /** The names in a list with commas between, as the system procedures take it: brackets are optional. */
    List<String> names(int place) {
        return LISTED.matcher(Objects.toString(text(place), ""))
                .results()
                .map(item -> SqlText.unquote(item.group().strip()))
                .toList();
    }

    /** The items of a list as ChangeStreaming_Names splits it: each ends in a bracket, and stays quoted. */
    List<String> bracketed(int place) {
        return BRACKETED
                .matcher(Objects.toString(text(place), "") + ",")
                .results()
                .map(item -> item.group(1))
                .toList();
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
