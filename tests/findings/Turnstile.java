import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Four threads pass one fair lock, or each its own. */
public class Turnstile {
    // record: -g
    // says: ReentrantLock
    static long pass(Lock lock) {
        long state = 1;
        for (int visit = 0; visit < 100; visit++) {
            lock.lock(); // finding: lock-contention
            try {
                for (int i = 0; i < 1000; i++) {
                    state = state * 31 + (state >>> 7);
                }
            } finally {
                lock.unlock();
            }
        }
        return state;
    }

    public static void main(String[] arguments) {
        Lock shared = new ReentrantLock(true);
        for (int i = 0; i < 3; i++) {
            Lock lock = Trial.isMended(arguments) ? new ReentrantLock(true) : shared;
            Trial.beside(() -> pass(lock));
        }
        Trial.run(arguments, () -> pass(shared), () -> pass(shared));
    }
}
