import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Waits out a timeout on an empty queue before each job, beside an idle pool, or only looks. */
public class Mailbox {
    // record: -g
    static final BlockingQueue<String> ORDERS = new ArrayBlockingQueue<>(1);

    static long work(String order) {
        long state = order == null ? 1 : 2;
        for (int i = 0; i < 200_000; i++) {
            state = state * 31 + (state >>> 7);
        }
        return state;
    }

    static long slow() {
        try {
            return work(ORDERS.poll(20, TimeUnit.MILLISECONDS)); // finding: waiting
        } catch (InterruptedException error) {
            throw new AssertionError(error);
        }
    }

    public static void main(String[] arguments) {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(4);
        pool.prestartAllCoreThreads();
        Trial.run(arguments, Mailbox::slow, () -> work(ORDERS.poll()));
        pool.shutdown();
    }
}
