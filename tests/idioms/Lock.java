import java.util.function.IntConsumer;

/** A synchronized block. */
class Lock implements IntConsumer {
    int count;

    void with() {
        synchronized (this) {
            count++;
        }
    }

    void without() {
        count++;
    }

    public void accept(int i) {
        with();
        without();
    }
}
