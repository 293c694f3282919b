import java.util.Random;

/** Adds up in a Long, or in a long. */
public class BoxedSum {
    // seconds: 0.8
    // record: -F 3000
    // says: java.lang.Long
    static final int[] VALUES = new Random(1).ints(4096).toArray();

    static long slow() {
        Long sum = 0L;
        for (int value : VALUES) {
            sum += value; // finding: allocation
        }
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int value : VALUES) {
            sum += value;
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, BoxedSum::slow, BoxedSum::mended);
    }
}
