import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Code whose branches, accesses, targets and work are known. Its arguments are those of known.c. */
public class Known {
    interface Shape {
        int area(int x);
    }

    abstract static class Base { abstract int side(int x); }

    static class Half extends Base implements Shape {
        public int area(int x) {
            return x + 1;
        }
        int side(int x) {
            return x + 5;
        }
    }

    static class Quarter extends Base implements Shape {
        public int area(int x) {
            return x + 2;
        }
        int side(int x) {
            return x + 6;
        }
    }

    static class Eighth extends Base implements Shape {
        public int area(int x) {
            return x + 3;
        }
        int side(int x) {
            return x + 7;
        }
    }

    /** It has no methods of its own, so only the receivers tell it from its superclass. */
    static class OtherEighth extends Eighth {}

    static final int VALUES = 1 << 15, ROW = 520;
    static final int[] values = new int[VALUES];
    static final Object[] objects = new Object[VALUES];
    static final Shape[] shapes = new Shape[VALUES];
    static final Base[] bases = new Base[VALUES];
    static final long[] big = new long[1 << 22];
    static final Map<Integer, Integer> counts = new HashMap<>();
    static final StringBuilder builder = new StringBuilder();
    static volatile boolean isDone;
    static int size, hits;
    static long sink;
    static Object kept;

    static void filter() {
        for (int i = 0; i < VALUES; i++)
            if (values[i] < 30) hits = hits * 31 + i;
    }

    static void byColumns() {
        long sum = 0;
        for (int i = 0; i < big.length; i += ROW) sum += big[i];
        sink = sum;
    }

    static void dispatch() {
        int x = 0;
        for (int i = 0; i < VALUES; i++) x = bases[i].side(shapes[i].area(x));
        sink = x;
    }

    static void constants() {
        for (int i = 0; i < VALUES; i++) {
            if (objects[i] instanceof Quarter) hits++;
            if (objects[i] != builder) kept = new OtherEighth();
        }
    }

    static void merge() {
        for (int i = 0; i < 1000; i++) counts.merge(values[i] * 97 + values[i + 1], 1, Integer::sum);
    }

    static final int[] sums = new int[300];
    static final double[] halves = new double[300];
    static final byte[] letters = new byte[300];

    /** C2 makes vector loops of these, and has vector stubs for the library's calls. */
    static void vectors() {
        int length = 200 + hits++ % 100, from = hits % 1000, total = 0;
        System.arraycopy(values, from, sums, 0, length);
        for (int i = 0; i < length; i++) sums[i] = (sums[i] * 3 + values[i] >> 1) ^ from;
        for (int i = 0; i < length; i++) total += sums[i];
        for (int i = 0; i < length; i++) halves[i] = Math.sqrt(halves[i]) * 0.5 + from;
        Arrays.fill(letters, 0, length, (byte) ('a' + from % 26));
        String text = new String(letters, 0, length, StandardCharsets.UTF_8), wide = text + '\u20ac';
        sink = total + text.indexOf('z') + text.compareTo(wide) + new String(text.toCharArray()).hashCode() +
               (Arrays.equals(letters, letters.clone()) ? 1 : 0);
    }

    static void work() {
        long x = sink;
        for (int i = 0; i < size; i++) x = x * 31 + values[i & (VALUES - 1)];
        sink = x;
    }

    static Runnable prepare(String mode) {
        Random random = new Random(1);
        Base[] kinds = {new Half(),    new Half(),    new Half(),   new Half(),
                        new Quarter(), new Quarter(), new Eighth(), new OtherEighth()};
        for (int i = 0; i < VALUES; i++) {
            values[i] = mode.equals("sorted")     ? i * 100 / VALUES
                        : mode.equals("periodic") ? i * 30 % 100
                                                  : random.nextInt(96);
            objects[i] = bases[i] = kinds[random.nextInt(8)];
            shapes[i] = (Shape) kinds[random.nextInt(8)];
        }
        objects[1] = builder;
        switch (mode) {
        case "columns":
            return Known::byColumns;
        case "dispatch":
            return Known::dispatch;
        case "constants":
            return Known::constants;
        case "merge":
            return Known::merge;
        case "vectors":
            return Known::vectors;
        case "work":
            return Known::work;
        default:
            return Known::filter;
        }
    }

    /** The volatile field keeps the compiler from merging operations, as in JMH. */
    static void run(Runnable operation, long operations, ByteBuffer counted) {
        for (long i = 0; i < operations && !isDone; i++) {
            operation.run();
            counted.putLong(0, i);
        }
    }

    static void mark(String verb, String operations) throws IOException {
        if (System.getenv("HOTASM_MARKS") == null) return;
        try (FileOutputStream marks = new FileOutputStream(System.getenv("HOTASM_MARKS"), true)) {
            marks.write((verb + " measured " + System.nanoTime() + operations + "\n").getBytes());
        }
    }

    /** On a busy machine, the warm-up and the windows must still hold as much work. */
    static long cpuTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    public static void main(String[] arguments) throws IOException {
        size = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 0;
        Runnable operation = prepare(arguments[0]);
        boolean goesOn = new File("operations").exists();
        ByteBuffer counted = goesOn ? new RandomAccessFile("operations", "rw")
                                              .getChannel()
                                              .map(FileChannel.MapMode.READ_WRITE, 0, 4096)
                                    : ByteBuffer.allocateDirect(16);
        counted.order(ByteOrder.nativeOrder());
        long operations = 1;
        for (long end = cpuTime() + 700000000, start; (start = cpuTime()) < end;) {
            run(operation, operations, counted);
            operations *= cpuTime() - start < 50000000 ? 2 : 1;
        }
        for (long end = cpuTime() + (long) (1e9 * Double.parseDouble(arguments[1])); cpuTime() < end;) {
            mark("begin", "");
            run(operation, 4 * operations, counted);
            mark("end", " " + 4 * operations);
        }
        counted.putLong(8, 1);
        run(operation, goesOn ? Long.MAX_VALUE : 0, counted);
    }
}
