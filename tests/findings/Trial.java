import java.util.function.LongSupplier;

/** Repeats an operation or its mended twin. The arguments are "slow" or "mended", and the seconds to run. */
final class Trial {
    static volatile long sink;

    static boolean isMended(String[] arguments) {
        return arguments[0].equals("mended");
    }

    /** Prints the operations a second of the last half of the time, when the JIT has done its work. */
    static void run(String[] arguments, LongSupplier slow, LongSupplier mended) {
        LongSupplier operation = isMended(arguments) ? mended : slow;
        long half = (long) (Double.parseDouble(arguments[1]) * 5e8);
        repeat(operation, half);
        System.out.println("rate " + repeat(operation, half));
    }

    /** Repeats an operation in a second thread, for as long as the program runs. */
    static void beside(LongSupplier operation) {
        Thread thread = new Thread(() -> repeat(operation, Long.MAX_VALUE), "other-worker");
        thread.setDaemon(true);
        thread.start();
    }

    private static double repeat(LongSupplier operation, long nanoseconds) {
        long start = System.nanoTime(), now, count = 0, sum = 0;
        do {
            sum += operation.getAsLong();
            count++;
        } while ((now = System.nanoTime()) - start < nanoseconds);
        sink = sum;
        return count * 1e9 / (now - start);
    }
}
