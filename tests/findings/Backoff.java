/** Sleeps before each job in case more come, or goes straight on. */
public class Backoff {
    // seconds: 0.8
    // record: -g
    // says: sleep
    static long mended() {
        long state = 1;
        for (int i = 0; i < 20_000; i++) {
            state = state * 31 + (state >>> 7);
        }
        return state;
    }

    static long slow() {
        try {
            Thread.sleep(5); // finding: waiting
        } catch (InterruptedException error) {
            throw new AssertionError(error);
        }
        return mended();
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Backoff::slow, Backoff::mended);
    }
}
