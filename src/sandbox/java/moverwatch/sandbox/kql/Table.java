package moverwatch.sandbox.kql;

import java.util.List;

/** Each row holds one value for each column, as {@link KqlType} describes. The engine never changes a row. */
public record Table(List<Column> columns, List<Object[]> rows) {}
