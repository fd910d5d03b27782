package moverwatch.state;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import org.jspecify.annotations.Nullable;

/** How far each rule has judged each table, at one moment. */
public record Positions(List<Position> all) {
    /**
     * The rule has judged the table's changes after {@code startLsn} up to {@code progressLsn}.
     *
     * @param leftAt since when the config has not had this rule read this table; it goes on from here if it returns
     */
    public record Position(
            String ruleName,
            int tableId,
            Lsn startLsn,
            Lsn progressLsn,
            @Nullable Instant leftAt) {
        public boolean isOf(String rule) {
            return ruleName.equalsIgnoreCase(rule);
        }

        public boolean hasYetToJudge(Shipment shipment) {
            return shipment.tableId() == tableId && shipment.range().to().isAfter(progressLsn);
        }
    }

    public Optional<Position> find(String rule, int tableId) {
        return all.stream()
                .filter(position -> position.tableId() == tableId && position.isOf(rule))
                .findFirst();
    }

    /** By table id, for the tables that the rule reads now. */
    public Map<Integer, Position> of(RuleConfig rule) {
        Map<Integer, Position> byTable = new TreeMap<>();
        inUse().filter(position -> position.isOf(rule.name()))
                .forEach(position -> byTable.put(position.tableId(), position));
        return byTable;
    }

    public List<Shipment> unjudged(RuleConfig rule, List<Shipment> shipments) {
        Map<Integer, Position> byTable = of(rule);
        return shipments.stream()
                .filter(shipment -> byTable.containsKey(shipment.tableId())
                        && byTable.get(shipment.tableId()).hasYetToJudge(shipment))
                .toList();
    }

    /** The LSN up to which a table is judged by the rules that read it, also by those of these that are just returning. */
    public Lsn judged(int tableId, List<RuleConfig> readers) {
        return lowest(all.stream()
                .filter(position -> position.tableId() == tableId)
                .filter(position -> position.leftAt() == null
                        || readers.stream().map(RuleConfig::name).anyMatch(position::isOf)));
    }

    /** The LSN up to which every rule of the config has judged all of its tables. */
    public Lsn lowestInUse() {
        return lowest(inUse());
    }

    /** Likewise with the rules and tables that may yet return. */
    public Lsn lowest() {
        return lowest(all.stream());
    }

    private Stream<Position> inUse() {
        return all.stream().filter(position -> position.leftAt() == null);
    }

    private static Lsn lowest(Stream<Position> positions) {
        return positions.map(Position::progressLsn).reduce(Lsn.MAX, Lsn::min);
    }

    /** The furthest that a rule has got in any table, also if it has left. */
    public Optional<Lsn> furthest(String rule) {
        return all.stream()
                .filter(position -> position.isOf(rule))
                .map(Position::progressLsn)
                .reduce(Lsn::max);
    }
}
