import java.util.function.IntConsumer;

/** An index that C2 cannot bound, and one that it can. */
class RangeCheck implements IntConsumer {
    static final int[] TABLE = new int[64];

    static int with(int i) {
        return TABLE[i];
    }

    static int without(int i) {
        return TABLE[i & 63];
    }

    public void accept(int i) {
        with(i & 63);
        without(i);
    }
}
