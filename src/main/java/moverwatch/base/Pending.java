package moverwatch.base;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/** Work that goes on while its caller does something else. */
public final class Pending<T> {
    private final FutureTask<T> task;

    private Pending(FutureTask<T> task) {
        this.task = task;
    }

    public static <T> Pending<T> start(Executor executor, Supplier<T> work) {
        var task = new FutureTask<>(work::get);
        executor.execute(task);
        return new Pending<>(task);
    }

    /** Returns or throws as the work did. */
    public T await() {
        try {
            return task.get();
        } catch (InterruptedException e) {
            abandon();
            Thread.currentThread().interrupt();
            throw new Stopped();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause());
        }
    }

    /** Never waits. */
    public void throwIfFailed() {
        if (isDone()) {
            await();
        }
    }

    public boolean isDone() {
        return task.isDone();
    }

    public void abandon() {
        task.cancel(true);
    }
}
