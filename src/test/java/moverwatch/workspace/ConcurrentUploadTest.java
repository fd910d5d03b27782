package moverwatch.workspace;

import static moverwatch.workspace.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import moverwatch.base.Stopped;
import moverwatch.sandbox.workspace.Faults;
import moverwatch.sandbox.workspace.Reply;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConcurrentUploadTest {
    private static final List<String> ONE_CALL_EACH =
            IntStream.range(0, 12).mapToObj(i -> record(i, 500_000)).toList();

    private final ExecutorService pool = Executors.newCachedThreadPool();
    private final Rig rig = new Rig(Faults.none(), pool);
    private final CountDownLatch answer = new CountDownLatch(1);
    private final AtomicInteger waiting = new AtomicInteger();

    @AfterEach
    void stopThreads() {
        pool.shutdownNow();
    }

    @Test
    void batchesThatOverlapAllArriveIntact() {
        List<String> ids =
                IntStream.range(0, 12_000).mapToObj(Integer::toString).toList();
        Rig.send(rig.workspace, ids.stream().map(id -> record(id, 1000)).toList());

        assertThat(rig.ids().stream().sorted().toList())
                .isEqualTo(ids.stream().sorted().toList());
    }

    @Test
    void theReaderWaitsOnceEightCallsAreInFlight() throws Exception {
        Future<?> reader = sendUntilBlocked();
        int ticks = rig.clock.ticks.get();
        await().until(() -> rig.clock.ticks.get() > ticks);
        assertThat(rig.requests).hasSize(8);

        answer.countDown();
        reader.get(10, TimeUnit.SECONDS);
        assertThat(rig.requests).hasSize(12);
    }

    @Test
    void aStopEndsTheReaderAndTheCallsInFlight() {
        Future<?> reader = sendUntilBlocked();
        rig.clock.stopping = true;

        assertThatThrownBy(() -> reader.get(10, TimeUnit.SECONDS))
                .isInstanceOf(ExecutionException.class)
                .hasCauseInstanceOf(Stopped.class);
        await().until(() -> waiting.get() == 0);
        assertThat(rig.requests).hasSize(8);
    }

    private Future<?> sendUntilBlocked() {
        rig.answer(12, () -> {
            waiting.incrementAndGet();
            try {
                answer.await();
                return Reply.empty(204);
            } catch (InterruptedException e) {
                throw new RuntimeException(e);
            } finally {
                waiting.decrementAndGet();
            }
        });
        Future<?> reader = pool.submit(() -> Rig.send(rig.workspace, ONE_CALL_EACH));
        await().until(() -> waiting.get() == 8);
        return reader;
    }
}
