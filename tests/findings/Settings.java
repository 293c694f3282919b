/** One thread reads a setting that lies beside another's counter, or far from it. */
public class Settings { // held out
    static final class Shared {
        int unused; // It puts the next two in one aligned word, and so always in one cache line.
        volatile int limit = 7;
        volatile int requests;
    }

    static long check(Shared shared) {
        long over = 0;
        for (int i = 0; i < 10_000; i++) over += i > shared.limit ? 1 : 0; // finding: false-sharing
        return over;
    }

    static long serve(Shared shared) {
        for (int i = 0; i < 10_000; i++) shared.requests = i; // finding: false-sharing
        return 0;
    }

    // says: limit
    // says: requests
    public static void main(String[] arguments) {
        Shared[] all = new Shared[64];
        java.util.Arrays.setAll(all, i -> new Shared());
        Shared read = all[0], written = all[Trial.isMended(arguments) ? 63 : 0];
        Trial.beside(() -> serve(written));
        Trial.run(arguments, () -> check(read), () -> check(read));
    }
}
