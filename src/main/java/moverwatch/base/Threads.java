package moverwatch.base;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Helper threads. None of them keeps the process alive. */
public final class Threads {
    private Threads() {}

    public static ExecutorService pool(String name) {
        return Executors.newCachedThreadPool(work -> create(name, work));
    }

    static ScheduledThreadPoolExecutor timer(String name) {
        return new ScheduledThreadPoolExecutor(1, work -> create(name, work));
    }

    public static Thread start(String name, Runnable work) {
        Thread thread = create(name, work);
        thread.start();
        return thread;
    }

    private static Thread create(String name, Runnable work) {
        var thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
