package moverwatch.sandbox.kql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A hash join. */
record Join(String kind, Relation left, List<Scalar> leftKeys, Relation right, List<Scalar> rightKeys) {
    private static final List<String> KINDS =
            List.of("innerunique", "inner", "leftouter", "rightouter", "fullouter", "leftanti", "leftsemi");

    static Relation compile(Relation left, KustoParser.JoinContext at, Scope scope) {
        String kind = Options.kind(at.option(), KINDS);
        Relation right = Expressions.relation(at.primary(), scope);
        List<Scalar> leftKeys = new ArrayList<>();
        List<Scalar> rightKeys = new ArrayList<>();
        for (var key : at.joinKey()) {
            Scalar a = key(left, key.name(0));
            Scalar b = key(right, key.name(key.name().size() - 1));
            if (a.type() != b.type() && !(a.isWhole() && b.isWhole())) {
                throw Refuse.operands(key, "join", a, b);
            }
            leftKeys.add(a);
            rightKeys.add(b);
        }
        var join = new Join(kind, left, leftKeys, right, rightKeys);
        if (kind.equals("leftanti") || kind.equals("leftsemi")) {
            return new Relation(left.columns(), join::filtered, false);
        }
        var header = new Header();
        Stream.concat(left.columns().stream(), right.columns().stream())
                .forEach(column -> header.derive(column.name(), column.type()));
        return new Relation(header.columns(), join::paired, false);
    }

    private static Scalar key(Relation side, KustoParser.NameContext name) {
        return Scalar.column(side.columns(), Header.require(side.columns(), Names.of(name), name))
                .requireKey(name);
    }

    private Map<Object, List<Object[]>> index() {
        Map<Object, List<Object[]>> index = new LinkedHashMap<>();
        for (Object[] row : right.rows().get()) {
            index.computeIfAbsent(Relation.key(rightKeys, row), key -> new ArrayList<>(1))
                    .add(row);
        }
        return index;
    }

    private List<Object[]> filtered() {
        var index = index();
        boolean wanted = kind.equals("leftsemi");
        return left.rows().get().stream()
                .filter(row -> index.containsKey(Relation.key(leftKeys, row)) == wanted)
                .toList();
    }

    private List<Object[]> paired() {
        var index = index();
        boolean unique = kind.equals("innerunique");
        boolean allRight = kind.equals("rightouter") || kind.equals("fullouter");
        List<Object[]> unmatched = kind.equals("leftouter") || kind.equals("fullouter")
                ? Collections.singletonList(Relation.blank(right.columns()))
                : List.of();
        Set<Object> seen = new HashSet<>();
        List<Object[]> result = new ArrayList<>();
        for (Object[] row : left.rows().get()) {
            Object key = Relation.key(leftKeys, row);
            boolean repeated = (unique || allRight) && !seen.add(key);
            if (!(unique && repeated)) {
                pair(row, index.getOrDefault(key, unmatched), result);
            }
        }
        if (allRight) {
            Object[] blank = Relation.blank(left.columns());
            index.keySet().removeAll(seen);
            index.values().forEach(rows -> pair(blank, rows, result));
        }
        return result;
    }

    private static void pair(Object[] left, List<Object[]> partners, List<Object[]> result) {
        for (Object[] right : partners) {
            Object[] row = Arrays.copyOf(left, left.length + right.length, Object[].class);
            System.arraycopy(right, 0, row, left.length, right.length);
            result.add(row);
        }
    }
}
