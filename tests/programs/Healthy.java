import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Has threads that block as a healthy program's do, in the way that the argument names. Only "sleeper" is at fault. */
public class Healthy {
    static final long END = System.nanoTime() + 600_000_000;
    static volatile long sink;

    static long work(int turns) {
        long state = sink;
        for (int i = 0; i < turns; i++) {
            state = state * 31 + (state >>> 7) + 1;
        }
        return sink = state;
    }

    static long nap() throws InterruptedException {
        Thread.sleep(15); // the sleep of a task
        return 0;
    }

    static void repeat(Callable<?> step) {
        try {
            while (System.nanoTime() < END) {
                step.call();
            }
        } catch (Exception error) {
            throw new AssertionError(error);
        }
    }

    static Thread start(Callable<?> step) {
        Thread thread = new Thread(() -> repeat(step));
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
        case "join":
            start(() -> work(10_000)).join();
            break;
        case "timer":
            start(() -> work(10_000));
            Thread.sleep(600);
            break;
        case "pool":
            ExecutorService pool = Executors.newFixedThreadPool(8);
            repeat(() -> pool.submit(() -> work(1_000_000)).get());
            pool.shutdown();
            break;
        case "sleeper":
            ExecutorService one = Executors.newSingleThreadExecutor();
            for (int i = 0; i < 100; i++) {
                one.submit(Healthy::nap).get();
            }
            one.shutdown();
            break;
        case "queue":
            BlockingQueue<Long> queue = new ArrayBlockingQueue<>(4);
            for (int i = 0; i < 3; i++) {
                start(() -> queue.take() + work(20_000));
            }
            repeat(() -> queue.offer(work(200_000)));
            break;
        case "barrier":
            CyclicBarrier barrier = new CyclicBarrier(2);
            start(() -> work(100_000) + barrier.await());
            start(() -> work(600_000) + barrier.await());
            Thread.sleep(600);
            break;
        default:
            System.out.println("started");
        }
    }
}
