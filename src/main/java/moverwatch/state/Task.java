package moverwatch.state;

import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;

/**
 * One stage's work on one table, rule or event type.
 *
 * @param item that one's name as the config has it, or empty for the stage as a whole
 */
public record Task(Stage stage, String item) {
    public static final Task CYCLE = of(Stage.CYCLE);
    public static final Task CONFIG = new Task(Stage.CYCLE, "config");
    public static final Task PRUNING = new Task(Stage.CYCLE, "pruning");

    public static Task of(Stage stage) {
        return new Task(stage, "");
    }

    public static Task of(Stage stage, TableName table) {
        return new Task(stage, table.toString());
    }

    public static Task of(RuleConfig rule) {
        return new Task(Stage.DETECT, rule.name());
    }

    /** As the subject of a sentence. */
    @Override
    public String toString() {
        return switch (stage) {
            case CYCLE -> "The " + (item.isEmpty() ? "cycle" : item);
            case CAPTURE -> item.isEmpty() ? "Capture" : "Table " + item;
            case RECONCILE -> ("The baseline of " + item).strip();
            case SHIP -> ("Shipping " + item).strip();
            case CONFIRM -> ("Confirming " + item).strip();
            case DETECT -> item.isEmpty() ? "Detection" : "Rule " + item;
            case DELIVER -> item.isEmpty() ? "Delivery" : "Delivery of '" + item + "'";
        };
    }
}
