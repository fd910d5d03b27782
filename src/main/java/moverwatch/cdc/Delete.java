package moverwatch.cdc;

import java.nio.ByteBuffer;
import java.util.List;
import moverwatch.change.Encoder;
import moverwatch.change.Lsn;
import moverwatch.spill.SpillLog;
import org.jspecify.annotations.Nullable;

/**
 * A delete row that may turn out to be half of an update, and its form in a {@link SpillLog}.
 *
 * @param ordinal its place in the transaction
 */
record Delete(Lsn seqval, long ordinal, List<@Nullable Object> image) {
    ByteBuffer encode() {
        return new Encoder().lsn(seqval).count(ordinal).values(image).written();
    }

    static Delete decode(ByteBuffer bytes) {
        return new Delete(Encoder.readLsn(bytes), Encoder.readCount(bytes), Encoder.readValues(bytes));
    }
}
