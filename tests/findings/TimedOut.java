import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Selector;

/** Waits out a selector's timeout before each job, or only looks. */
public class TimedOut {
    // held out
    // record: -g
    static long serve(Selector selector, boolean waits) {
        try {
            long state = waits ? selector.select(8) : selector.selectNow(); // finding: waiting
            for (int i = 0; i < 300_000; i++) {
                state = state * 31 + (state >>> 7) + 1;
            }
            return state;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void main(String[] arguments) throws IOException {
        Selector selector = Selector.open();
        Trial.run(arguments, () -> serve(selector, true), () -> serve(selector, false));
    }
}
