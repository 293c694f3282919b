import java.io.FileWriter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.IntUnaryOperator;

/** One hot loop for each thing that a JVM flag can change. It marks its measured part, with a count of operations. */
public class Variants {
    static final int SIZE = 1024, BATCH = 50;
    // The arrays are long enough for the main loop to outweigh its scalar ends, even with the widest vectors.
    static int[] a = new int[4 * SIZE], b = new int[4 * SIZE];
    static Variants[] nodes = new Variants[SIZE];
    static int sink;

    Object link;

    static void vectors() {
        int[] to = a, from = b;
        for (int i = 0; i < to.length; i++) {
            to[i] += from[i];
        }
    }

    // C2 may keep no record of inlining plain arithmetic. It must keep one for a range check, which can deoptimise.
    static int mix(int value) {
        return value * 31 ^ b[value >>> 22];
    }

    static void calls() {
        int sum = 0;
        for (int i = 0; i < SIZE; i++) {
            sum += mix(sum + i);
        }
        sink = sum;
    }

    static void stores() {
        for (Variants node : nodes) {
            node.link = nodes;
        }
    }

    static void lambdas() {
        IntUnaryOperator step = value -> value * 31 + 7;
        int sum = 0;
        for (int i = 0; i < SIZE; i++) {
            sum = step.applyAsInt(sum ^ i);
        }
        sink = sum;
    }

    static void batch(Runnable operation) {
        for (int i = 0; i < BATCH; i++) {
            operation.run();
        }
    }

    public static void main(String[] arguments) throws IOException {
        java.util.Arrays.setAll(nodes, i -> new Variants());
        Runnable operation = arguments[0].equals("vectors")  ? Variants::vectors
                             : arguments[0].equals("calls")  ? Variants::calls
                             : arguments[0].equals("stores") ? Variants::stores
                                                             : Variants::lambdas;
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        // Under -Xbatch, a fixed count of calls gives the same compilations on every machine.
        for (int i = 0; i < 1200; i++) {
            batch(operation);
        }
        long begin = System.nanoTime(), count = 0;
        for (long limit = clock.getCurrentThreadCpuTime() + 300_000_000; clock.getCurrentThreadCpuTime() < limit;) {
            batch(operation);
            count += BATCH;
        }
        long end = System.nanoTime();
        try (FileWriter marks = new FileWriter(System.getenv("HOTASM_MARKS"), true)) {
            marks.write("begin work " + begin + "\nend work " + end + " " + count + "\n");
        }
    }
}
