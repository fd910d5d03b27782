package moverwatch.sandbox.db;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.config.TableName;
import org.h2.schema.FunctionAlias;

/** Every procedure and function of the sandbox. */
final class Routines {
    record Entry(TableName name, List<String> parameters, Method method) {}

    private static final List<Entry> ALL = Stream.of(
                    SystemRoutines.class,
                    SystemFunctions.class,
                    SystemViews.class,
                    OurRoutines.class,
                    ControlRoutines.class,
                    UpgradeRoutines.class)
            .flatMap(type -> Stream.of(type.getMethods()))
            .filter(method -> method.isAnnotationPresent(Routine.class))
            .flatMap(method -> {
                Routine routine = method.getAnnotation(Routine.class);
                return Stream.of(routine.value())
                        .map(name ->
                                new Entry(TableName.parse(name).orElseThrow(), List.of(routine.parameters()), method));
            })
            .toList();

    private Routines() {}

    /** H2 stores a routine as the name of its method, so those that an earlier release stored are brought up to date. */
    static void install(Sql sql) throws SQLException {
        Map<TableName, String> missing = new HashMap<>();
        for (Entry routine : ALL) {
            Method method = routine.method();
            missing.put(routine.name(), method.getDeclaringClass().getName() + "." + method.getName());
        }
        for (var schema : Sql.session(sql.connection()).getDatabase().getAllSchemasNoMeta()) {
            for (var stored : List.copyOf(schema.getAllFunctionsAndAggregates())) {
                var name = new TableName(schema.getName(), stored.getName());
                if (stored instanceof FunctionAlias alias
                        && String.valueOf(alias.getJavaClassName()).startsWith("moverwatch.")
                        && !missing.remove(name, alias.getJavaClassName() + "." + alias.getJavaMethodName())) {
                    sql.run("DROP ALIAS " + name.quoted());
                }
            }
        }
        for (var routine : missing.entrySet()) {
            sql.run("CREATE ALIAS " + routine.getKey().quoted() + " FOR '" + routine.getValue() + "'");
        }
    }

    /** As in SQL Server, a system procedure needs no schema. */
    static Optional<Entry> find(TableName name) {
        return ALL.stream()
                .filter(routine -> routine.name().matches(name)
                        || (name.schema().equals("dbo") && routine.name().matches(new TableName("sys", name.name()))))
                .findFirst();
    }
}
