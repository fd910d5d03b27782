package moverwatch.sandbox.db;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.config.TableName;

/** Every procedure and function of the sandbox. */
final class Routines {
    record Entry(TableName name, List<String> parameters, Method method) {}

    private static final List<Entry> ALL = Stream.of(
                    SystemRoutines.class,
                    SystemFunctions.class,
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

    static void install(Sql sql) throws SQLException {
        for (Entry routine : ALL) {
            Method method = routine.method();
            sql.run("CREATE ALIAS IF NOT EXISTS " + routine.name().quoted() + " FOR '"
                    + method.getDeclaringClass().getName() + "." + method.getName() + "'");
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
