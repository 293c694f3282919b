import java.util.function.IntConsumer;

/** An array of a length that is not constant. */
class NewArray implements IntConsumer {

    static long[] with(int length) {
        return new long[length];
    }

    static int without(int length) {
        return length;
    }

    public void accept(int i) {
        with(i & 15);
        without(i);
    }
}
