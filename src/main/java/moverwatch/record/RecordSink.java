package moverwatch.record;

/** Takes workspace records, one JSON object at a time. The array is used again for the next one. */
@FunctionalInterface
public interface RecordSink {
    void accept(byte[] json, int length);
}
