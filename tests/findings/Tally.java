import java.util.concurrent.atomic.AtomicLong;

/** Two threads add to one counter at each step, or once at the end. */
public class Tally {
    static final AtomicLong TOTAL = new AtomicLong();
    static final int[] AMOUNTS = new int[10_000];

    static long slow() {
        for (int amount : AMOUNTS) TOTAL.addAndGet(amount + 1); // finding: true-sharing
        return 0;
    }

    static long mended() {
        long sum = 0;
        for (int amount : AMOUNTS) sum += amount + 1;
        return TOTAL.addAndGet(sum);
    }

    public static void main(String[] arguments) {
        Trial.beside(Trial.isMended(arguments) ? Tally::mended : Tally::slow);
        Trial.run(arguments, Tally::slow, Tally::mended);
    }
}
