/** Clears negative values with a branch, or with arithmetic. */
public class Clamp {
    static final int[] VALUES = new int[4096], CLAMPED = new int[4096];

    static long slow() {
        for (int i = 0; i < VALUES.length; i++) { // finding: not-vectorised
            if (VALUES[i] > 0)                    // finding: not-vectorised
                CLAMPED[i] = VALUES[i];           // finding: not-vectorised
        }
        return CLAMPED[7];
    }

    static long mended() {
        for (int i = 0; i < VALUES.length; i++) CLAMPED[i] = VALUES[i] & ~(VALUES[i] >> 31);
        return CLAMPED[7];
    }

    public static void main(String[] arguments) {
        java.util.Arrays.setAll(VALUES, i -> i % 1024 - 100);
        Trial.run(arguments, Clamp::slow, Clamp::mended);
    }
}
