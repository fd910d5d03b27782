package moverwatch.sandbox.db;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import org.h2.result.ResultInterface;

/**
 * What a procedure returns so that H2 hands its rows on one by one. H2 takes a method for a procedure only if it
 * declares a ResultSet, and copies the rows at once unless that is also a result of H2's own kind.
 */
public interface ProcedureResult extends ResultInterface, ResultSet {
    static ProcedureResult of(ResultInterface rows) {
        return (ProcedureResult) Proxy.newProxyInstance(
                ProcedureResult.class.getClassLoader(),
                new Class<?>[] {ResultInterface.class, ProcedureResult.class},
                (self, method, arguments) -> {
                    try {
                        return method.invoke(rows, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }
}
