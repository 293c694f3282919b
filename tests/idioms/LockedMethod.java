import java.util.function.IntConsumer;

/** A synchronized method. */
class LockedMethod implements IntConsumer {
    int count;

    synchronized void with() {
        count++;
    }

    void without() {
        count++;
    }

    public void accept(int i) {
        with();
        without();
    }
}
