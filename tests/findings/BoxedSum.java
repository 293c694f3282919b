import java.util.Random;

/** Adds up in an array of Longs, or of longs. */
public class BoxedSum {
    // seconds: 0.8
    // record: -F 3000
    // says: java.lang.Long
    static final int[] VALUES = new Random(1).ints(4096).toArray();
    static final Long[] BOXED = {0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L};
    static final long[] PLAIN = new long[8];

    static long slow() {
        for (int value : VALUES) {
            BOXED[value & 7] += value; // finding: allocation
        }
        return BOXED[0];
    }

    static long mended() {
        for (int value : VALUES) {
            PLAIN[value & 7] += value;
        }
        return PLAIN[0];
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, BoxedSum::slow, BoxedSum::mended);
    }
}
