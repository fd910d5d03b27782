package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.db.SqlProblem;

/** Runs the capture job of a served sandbox. */
final class CaptureThread implements AutoCloseable {
    private static final long PAUSE_MILLIS = 50;

    private final Imitation server;
    private final CountDownLatch closing = new CountDownLatch(1);

    CaptureThread(Imitation server) {
        this.server = server;
        Thread thread = new Thread(this::run, "sandbox-capture");
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        boolean failing = false;
        try {
            // It is never interrupted, because that would close H2's file.
            while (!closing.await(PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
                failing = !scan(failing);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean scan(boolean failedBefore) {
        try {
            server.change(new CaptureJob(server)::scan);
            return true;
        } catch (SQLException | RuntimeException e) {
            if (!failedBefore && closing.getCount() > 0) {
                Log.warn(
                        Code.CAPTURE_STOPPED,
                        "The sandbox's capture job fails and keeps trying. "
                                + SqlProblem.of(e).getMessage());
            }
            return false;
        }
    }

    @Override
    public void close() {
        closing.countDown();
    }
}
