import java.io.FileWriter;
import java.io.IOException;
import java.util.function.IntUnaryOperator;

/** One hot loop for each thing that a JVM flag can change. It marks its measured part, with a count of operations. */
public class Variants {
    static final int SIZE = 1024;
    static int[] a = new int[SIZE], b = new int[SIZE];
    static Variants[] nodes = new Variants[SIZE];
    static int sink;

    Object link;

    static void vectors() {
        int[] to = a, from = b;
        for (int i = 0; i < to.length; i++) {
            to[i] += from[i];
        }
    }

    static int mix(int value) {
        return value * 31 ^ value >>> 7;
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

    static long repeat(Runnable operation, long nanoseconds) {
        long count = 0;
        for (long end = System.nanoTime() + nanoseconds; System.nanoTime() < end; count += 100) {
            for (int i = 0; i < 100; i++) {
                operation.run();
            }
        }
        return count;
    }

    public static void main(String[] arguments) throws IOException {
        java.util.Arrays.setAll(nodes, i -> new Variants());
        Runnable operation = arguments[0].equals("vectors")  ? Variants::vectors
                             : arguments[0].equals("calls")  ? Variants::calls
                             : arguments[0].equals("stores") ? Variants::stores
                                                             : Variants::lambdas;
        repeat(operation, 300_000_000);
        long begin = System.nanoTime(), count = repeat(operation, 500_000_000), end = System.nanoTime();
        try (FileWriter marks = new FileWriter(System.getenv("HOTASM_MARKS"), true)) {
            marks.write("begin work " + begin + "\nend work " + end + " " + count + "\n");
        }
    }
}
