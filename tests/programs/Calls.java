import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** A hot loop that calls a method that is not inlined, a native method and a stub. Usage: Calls [seconds]. */
public class Calls {
    static long sink;
    static final byte[] FROM = new byte[2048], TO = new byte[2048];

    // Each overload has a chain of multiplications, so that it gets samples on any processor.
    static long callee(long x) {
        for (int i = 0; i < 12; i++) x = x * x + 31;
        return x;
    }

    static long callee(int x) {
        for (int i = 0; i < 12; i++) x = x * x + 17;
        return x;
    }

    static void caller(int length) {
        for (int i = 0; i < 1000; i++) {
            sink = callee(sink) + callee(i) + Runtime.getRuntime().maxMemory();
            System.arraycopy(FROM, 0, TO, 0, length);
        }
    }

    public static void main(String[] args) throws Exception {
        long budget = (long) (1e9 * (args.length > 0 ? Double.parseDouble(args[0]) : 2));
        Thread thread = new Thread(() -> {
            ThreadMXBean clock = ManagementFactory.getThreadMXBean();
            while (clock.getCurrentThreadCpuTime() < budget) caller(FROM.length - args.length);
        }, "a thread with a long name");
        thread.start();
        thread.join();
    }
}
