import java.util.concurrent.atomic.AtomicIntegerArray;

/** Two threads count in slots of one array that are side by side, or far apart. */
public class Slots {
    static final AtomicIntegerArray COUNTS = new AtomicIntegerArray(128);

    static long count(int slot) {
        for (int i = 0; i < 10_000; i++) COUNTS.incrementAndGet(slot); // finding: false-sharing
        return slot;
    }

    public static void main(String[] arguments) {
        int other = Trial.isMended(arguments) ? 100 : 33;
        Trial.beside(() -> count(other));
        Trial.run(arguments, () -> count(32), () -> count(32));
    }
}
