/** Scales values by dividing each, or by multiplying with the reciprocal. */
public class Ratios {
    static final double[] VALUES = new double[2048], SCALED = new double[2048];
    static volatile double total = 3.7;

    static long slow() {
        double divisor = total;
        for (int turn = 0; turn < 20; turn++)
            for (int i = 0; i < VALUES.length; i++) SCALED[i] = VALUES[i] / divisor; // finding: division
        return 0;
    }

    static long mended() {
        double factor = 1 / total;
        for (int turn = 0; turn < 20; turn++)
            for (int i = 0; i < VALUES.length; i++) SCALED[i] = VALUES[i] * factor;
        return 0;
    }

    public static void main(String[] arguments) {
        java.util.Arrays.setAll(VALUES, i -> i + 0.3);
        Trial.run(arguments, Ratios::slow, Ratios::mended);
    }
}
