/** Asks for a collection after each job, or leaves that to the JVM. */
public class Tidy {
    // record: -g
    static final Object[] LIVE = new Object[300_000];

    static long mended() {
        long sum = 0;
        for (int i = 0; i < LIVE.length; i += 16) {
            sum += LIVE[i] == null ? 0 : 1;
        }
        return sum;
    }

    static long slow() {
        System.gc(); // finding: gc
        return mended();
    }

    public static void main(String[] arguments) {
        java.util.Arrays.setAll(LIVE, i -> new int[2]);
        Trial.run(arguments, Tidy::slow, Tidy::mended);
    }
}
