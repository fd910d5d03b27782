package moverwatch.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import moverwatch.soak.History.Move;
import org.junit.jupiter.api.Test;

/** The soak's score, for one person who moves at writes 1, 3, 5 and 7, and a gap that ends after write 4. */
class HistoryTest {
    private final History history = new History();

    HistoryTest() {
        List.of(1, 3, 5, 7).forEach(write -> history.committed(1, write));
        history.gapMayEndAfter(4);
    }

    @Test
    void aNetMoveUpToTheEndOfAGapIsRight() {
        assertThat(judge(move(0, 3), move(3, 5), move(5, 7)))
                .isEqualTo(new History.Verdict(1, List.of(), List.of(), List.of()));
    }

    @Test
    void aMoveThatNoRowSpansIsLost() {
        assertThat(judge(move(0, 1), move(3, 5), move(5, 7)).lost()).containsExactly(move(1, 3));
    }

    @Test
    void aMoveThatTwoRowsSpanIsDoubled() {
        assertThat(judge(move(0, 1), move(0, 3), move(3, 5), move(5, 7)).doubled())
                .containsExactly(move(0, 3));
    }

    @Test
    void aRowPastTheGapBackwardsOrOfAnUncommittedWriteIsInvented() {
        Move[] rows = {move(0, 5), move(3, 7), move(3, 1), move(1, 2), move(2, 5), new Move(2, 0, 1)};

        assertThat(judge(rows).invented()).containsExactly(rows);
    }

    private History.Verdict judge(Move... inbox) {
        return history.judge(List.of(inbox));
    }

    private static Move move(int from, int to) {
        return new Move(1, from, to);
    }
}
