/** A hot loop that calls a method that is not inlined, a native method and a stub. Usage: Calls [seconds]. */
public class Calls {
    static long sink;
    static final byte[] FROM = new byte[2048], TO = new byte[2048];

    static long callee(long x) {
        return x * 31 + (x >>> 7);
    }

    static long callee(int x) {
        return x * 17L;
    }

    static void caller(int length) {
        for (int i = 0; i < 1000; i++) {
            sink = callee(sink) + callee(i) + Runtime.getRuntime().maxMemory();
            System.arraycopy(FROM, 0, TO, 0, length);
        }
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + (long) (1e9 * (args.length > 0 ? Double.parseDouble(args[0]) : 2));
        Thread thread = new Thread(() -> {
            while (System.nanoTime() < end) caller(FROM.length - args.length);
        }, "a thread with a long name");
        thread.start();
        thread.join();
    }
}
