package moverwatch.state;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jdbi.v3.core.statement.SqlStatement;

/**
 * Which events an operator means. An empty list does not narrow.
 *
 * @param groups ids as {@code events list} shows them
 */
public record EventFilter(
        List<EventState> states,
        List<String> groups,
        List<Long> ids,
        List<String> eventTypes,
        List<String> subjects,
        List<String> oldValues,
        List<String> newValues,
        List<Integer> decisions) {

    public EventFilter(
            List<EventState> states,
            List<String> groups,
            List<Long> ids,
            List<String> eventTypes,
            List<String> subjects) {
        this(states, groups, ids, eventTypes, subjects, List.of(), List.of(), List.of());
    }

    public static EventFilter ofSubject(String subject) {
        return new EventFilter(List.of(), List.of(), List.of(), List.of(), List.of(subject));
    }

    String condition() {
        return lists().entrySet().stream()
                .map(list -> " AND " + list.getKey() + " IN (<" + list.getKey() + ">)")
                .collect(joining("", "1 = 1", ""));
    }

    <S extends SqlStatement<S>> S bind(S statement) {
        lists().forEach(statement::bindList);
        return statement;
    }

    private Map<String, List<?>> lists() {
        Map<String, List<?>> lists = new TreeMap<>(Map.of(
                "State",
                states.stream().map(EventState::toString).toList(),
                "GroupId",
                groups,
                "EventId",
                ids,
                "EventType",
                eventTypes,
                "Subject",
                subjects,
                "OldValue",
                oldValues,
                "NewValue",
                newValues,
                "DecisionId",
                decisions));
        lists.values().removeIf(List::isEmpty);
        return lists;
    }

    @Override
    public String toString() {
        return lists().entrySet().stream()
                .map(list -> list.getKey() + " " + list.getValue())
                .collect(joining(", "));
    }
}
