import java.util.function.IntConsumer;

/** Atomic updates. */
class Atomic implements IntConsumer {
    static final java.util.concurrent.atomic.AtomicInteger COUNTER = new java.util.concurrent.atomic.AtomicInteger();

    static boolean with(int i) {
        return COUNTER.compareAndSet(COUNTER.getAndAdd(i), i);
    }

    static boolean without(int i) {
        return COUNTER.get() == i;
    }

    public void accept(int i) {
        with(i);
        without(i);
    }
}
