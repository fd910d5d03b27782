package moverwatch.base;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What went wrong in one cycle, by subject: a broken table or rule stops only what depends on it. */
public final class Findings {
    private final Map<String, Problem> stopped = new LinkedHashMap<>();
    private final Map<String, Problem> alarms = new LinkedHashMap<>();
    private final Set<Code> warnings = EnumSet.noneOf(Code.class);
    private final Set<String> logged = new HashSet<>();

    private final Runnable tick;

    public Findings() {
        tick = () -> {};
    }

    /** Ticks before each attempt and after a failed one, so that a row of time-outs neither looks like a frozen loop nor delays a stop. */
    public Findings(Clock clock) {
        tick = clock::keepAlive;
    }

    /** Runs the work unless the subject already has a lasting problem, and says whether it finished. */
    public boolean attempt(String subject, Runnable work) {
        tick.run();
        Problem earlier = stopped.get(subject);
        if (earlier != null && !earlier.isPassing()) {
            return false;
        }
        try {
            work.run();
            stopped.remove(subject);
            return true;
        } catch (Stopped e) {
            throw e;
        } catch (RuntimeException e) {
            tick.run();
            Problem problem = Problem.of(e);
            stopped.put(subject, problem);
            if (!logged.add(subject + problem.code())) {
                return false;
            }
            if (problem.isPassing()) {
                Log.warn(problem.code(), subject + " will be tried again: " + problem.getMessage());
            } else {
                Log.error(new Problem(problem.code(), subject + " is stopped: " + problem.getMessage()));
            }
            return false;
        }
    }

    /** An error that stops nothing, but needs someone. */
    public void alarm(String subject, Problem problem) {
        if (alarms.putIfAbsent(subject, problem) == null) {
            Log.error(problem);
        }
    }

    public void warn(String subject, Code code, String message) {
        warnings.add(code);
        if (logged.add(subject + code)) {
            Log.warn(code, message);
        }
    }

    /** For a subject that has come right by itself. */
    public void forget(String subject) {
        stopped.remove(subject);
        alarms.remove(subject);
    }

    /** For a new round. What still fails then shows again, and what another writer has finished meanwhile does not. */
    public void forgetPassing() {
        stopped.values().removeIf(Problem::isPassing);
    }

    /** The subjects whose last attempt failed. */
    public Map<String, Problem> stopped() {
        return Collections.unmodifiableMap(stopped);
    }

    /** Whether something has failed that may work if it is tried again soon. */
    public boolean mayPass() {
        return stopped.values().stream().anyMatch(Problem::isPassing);
    }

    public boolean mayPass(String subject) {
        Problem problem = stopped.get(subject);
        return problem != null && problem.isPassing();
    }

    public List<Problem> errors() {
        return Stream.concat(stopped.values().stream(), alarms.values().stream())
                .toList();
    }

    public Set<Code> codes() {
        Set<Code> codes = EnumSet.copyOf(warnings);
        errors().forEach(problem -> codes.add(problem.code()));
        return codes;
    }
}
