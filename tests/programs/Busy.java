/** Keeps one of two methods hot until its input ends. Usage: Busy alpha|beta. */
public class Busy {
    static volatile long sink;

    static long alpha(long x) {
        for (int i = 0; i < 10_000; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long beta(long x) {
        for (int i = 0; i < 10_000; i++) x = x * 37 + (x >>> 9);
        return x;
    }

    public static void main(String[] args) throws Exception {
        boolean first = args[0].equals("alpha");
        Thread worker = new Thread(() -> {
            for (long round = 0;; round++) {
                sink = first ? alpha(sink) : beta(sink);
                if (round == 20_000) System.out.println("ready");
            }
        });
        worker.setDaemon(true);
        worker.start();
        while (System.in.read() >= 0) continue;
        System.out.println("done");
    }
}
