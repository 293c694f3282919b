import java.util.function.IntConsumer;

/** A volatile store, which is followed by a fence. */
class Volatile implements IntConsumer {
    volatile int ordered;
    int plain;

    void with(int i) {
        ordered = i;
    }

    void without(int i) {
        plain = i;
    }

    public void accept(int i) {
        with(i);
        without(i);
    }
}
