import java.util.function.IntConsumer;

/** A store of a reference, which needs the collector's barriers. */
class ReferenceStore implements IntConsumer {
    Object reference;
    int number;

    void with(Object value) {
        reference = value;
    }

    void without(int value) {
        number = value;
    }

    public void accept(int i) {
        with(this);
        without(i);
    }
}
