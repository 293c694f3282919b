import java.util.function.IntConsumer;

/** A null check that a load makes by faulting, and one that has no load to hide in. */
class NullCheck implements IntConsumer {
    int value;
    final int constant() {
        return 7;
    }

    int with(NullCheck loaded, NullCheck called) {
        return loaded.value + called.constant();
    }

    int without(NullCheck loaded, NullCheck called) {
        return value + constant();
    }

    public void accept(int i) {
        with(this, this);
        without(this, this);
    }
}
