package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandOverTest extends OnSandbox {
    @BeforeEach
    void everyMinute() throws IOException {
        configure("\"interval\": \"1m\"");
    }

    @Test
    void aLeaderThatAloneCannotReachAzureHandsOverForGood() {
        try (var cluster = new Cluster(this, "a", "b")) {
            cluster.run(1);
            assertThat(cluster.pods.getFirst().lease.isHeld()).isTrue();
            cluster.pods.getFirst().azureGone = true;
            move(2, "Legal");

            cluster.run(3);
            assertThat(job.inbox()).containsExactly(2);

            cluster.run(5);
            assertThat(cluster.pods).map(pod -> pod.lease.isHeld()).containsExactly(false, true);
            assertThat(offers()).isOne();
            assertThat(cluster.pods.getFirst().metrics.scrape())
                    .doesNotContain("moverwatch_problem{", "moverwatch_events{");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a b"})
    @Tag("long")
    void whenNoReplicaCanReachAzureOffersGetRarerAndNothingIsSentTwice(String names) {
        try (var cluster = new Cluster(this, names.split(" "))) {
            cluster.pods.forEach(pod -> pod.azureGone = true);
            move(2, "Legal");
            cluster.run(25);
            assertThat(offers()).isBetween(2L, 4L * cluster.pods.size());

            cluster.pods.forEach(pod -> pod.azureGone = false);
            cluster.run(2);

            assertThat(job.inbox()).containsExactly(2);
            assertThat(job.azure.uploads()).isOne();
        }
    }

    private long offers() {
        return log.text()
                .lines()
                .filter(line -> line.contains("offers the lease"))
                .count();
    }
}
