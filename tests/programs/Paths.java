import java.util.concurrent.ThreadFactory;

/**
 * Usage: Paths DEPTH ROUNDS [virtual|LIBRARY]. This is paths.c in Java. With a library, one of the steps goes through
 * native code. Without rounds, it says "ready" and goes on until it is ended.
 */
public class Paths {
    static final long[] FROM = new long[256];
    static final Object[] MIXED = {"", 1L, new java.util.TreeSet<>()};
    static int counted;
    static boolean hasLibrary;
    static boolean yields;
    static volatile Object kept;

    static native int throughNativeCode(int left, int seed, int sum);

    static synchronized void count() {
        counted++;
    }

    static void countTwice() {
        count();
        count();
    }

    static int work(int seed) {
        for (int i = 0; i < 20; i++) {
            kept = FROM.clone();
            for (Object each : MIXED) {
                seed += (each instanceof Comparable ? 1 : 0) + (each instanceof Runnable ? 1 : 0);
            }
            countTwice();
            seed += Integer.toString(seed + i).hashCode() + (int) System.nanoTime();
        }
        if (yields && seed % 4 == 0) {
            Thread.yield();
        }
        return seed;
    }

    static int leaf_0(int seed) {
        return work(seed);
    }
    static int leaf_1(int seed) {
        return work(seed) + 1;
    }
    static int leaf_2(int seed) {
        return work(seed) + 2;
    }
    static int leaf_3(int seed) {
        return work(seed) + 3;
    }
    static int leaf_4(int seed) {
        return work(seed) + 4;
    }

    static int step_1(int left, int seed, int sum) {
        return goOn(left, seed, sum * 2 + 1); // the first step's call
    }

    static synchronized int step_2(int left, int seed, int sum) {
        return goOn(left, seed, sum * 2 + 2);
    }

    static int step_3(int left, int seed, int sum, long a, long b, long c, long d, long e, long f, long g) {
        return goOn(left, seed, sum * 2 + 3) + (int) (a + b + c + d + e + f + g);
    }

    static int step_4(int left, int seed, int sum) {
        return hasLibrary ? throughNativeCode(left, seed, sum * 2 + 4) : goOn(left, seed, sum * 2 + 4);
    }

    static int goOn(int left, int seed, int sum) {
        seed = seed * 1103515245 + 12345;
        sum %= 5;
        if (left-- == 0) {
            return sum == 0 ? leaf_0(seed)
            : sum == 1      ? leaf_1(seed)
            : sum == 2      ? leaf_2(seed)
            : sum == 3      ? leaf_3(seed)
                            : leaf_4(seed);
        }
        int choice = seed >> 16 & 3;
        // Before JDK 24, a virtual thread that holds a monitor cannot yield.
        return choice == 0 || (choice == 1 && yields) ? step_1(left, seed, sum)
        : choice == 1                                 ? step_2(left, seed, sum)
        : choice == 2                                 ? step_3(left, seed, sum, 1, 2, 3, 4, 5, 6, seed)
                                                      : step_4(left, seed, sum);
    }

    static void runRounds(int depth, int rounds) {
        for (int round = 0; round < rounds || rounds == 0; round++) {
            goOn(depth, round, 0);
            if (rounds == 0 && round == 3000) {
                System.out.println("ready");
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Runnable all = () -> runRounds(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]));
        ThreadFactory factory = Thread::new;
        yields = arguments.length > 2 && arguments[2].equals("virtual");
        hasLibrary = arguments.length > 2 && !yields;
        if (hasLibrary) {
            System.load(arguments[2]);
        } else if (yields) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        }
        Thread thread = factory.newThread(all);
        thread.start();
        thread.join();
    }
}
