import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Two threads take turns at a monitor, and two at a lock. Each sleeps while it holds it, and a pool stands idle. */
public class Locks {
    static class Ledger {}

    static final Ledger LEDGER = new Ledger();
    static final ReentrantLock LOCK = new ReentrantLock(true);

    static void useMonitor() {
        synchronized (LEDGER) { // the monitor
            pause(20);
        }
        pause(1);
    }

    static void useLock() {
        LOCK.lock(); // the lock
        pause(20);
        LOCK.unlock();
    }

    static void pause(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException interruption) {
            throw new IllegalStateException(interruption);
        }
    }

    public static void main(String[] arguments) {
        ExecutorService pool = Executors.newFixedThreadPool(16, task -> {
            Thread thread = new Thread(task, "idler");
            thread.setDaemon(true);
            return thread;
        });
        for (int i = 0; i < 16; i++) {
            pool.execute(() -> {});
        }
        for (Runnable use : new Runnable[] {Locks::useMonitor, Locks::useMonitor, Locks::useLock, Locks::useLock}) {
            new Thread(() -> {
                for (int i = 0; i < 40; i++) {
                    use.run();
                }
            }, "worker").start();
        }
    }
}
