/** Smooths one signal after another, or four side by side. */
public class Smoothing { // held out
    static final double[] SIGNAL = new double[4096];

    static long slow() {
        double total = 0;
        for (int start = 0; start < 4; start++) {
            double level = start;
            for (double value : SIGNAL) level = 0.9 * level + 0.1 * value; // finding: dependency-chain
            total += level;
        }
        return (long) total;
    }

    // still true
    static long mended() {
        double a = 0, b = 1, c = 2, d = 3;
        for (double value : SIGNAL) {
            a = 0.9 * a + 0.1 * value;
            b = 0.9 * b + 0.1 * value;
            c = 0.9 * c + 0.1 * value;
            d = 0.9 * d + 0.1 * value;
        }
        return (long) (a + b + c + d);
    }

    public static void main(String[] arguments) {
        java.util.Arrays.fill(SIGNAL, 1.5);
        Trial.run(arguments, Smoothing::slow, Smoothing::mended);
    }
}
