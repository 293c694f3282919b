import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Hashtable;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/**
 * Gets methods of the JDK's own libraries compiled and sampled, so that notes can be scored on code that their rules
 * were not written against. The work is fixed, so what C2 compiles does not depend on the machine's speed.
 */
public class Library {
    static final Random RANDOM = new Random(1);
    static final Pattern ADDRESS = Pattern.compile("(\\w+)@([a-z]+)\\.(org|net)\\b");
    static final BigInteger LARGE = BigInteger.valueOf(7).pow(90);
    static final DecimalFormat MONEY = new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.ROOT));
    static final TreeMap<Integer, String> TREE = new TreeMap<>();
    static final PriorityQueue<Integer> HEAP = new PriorityQueue<>();
    static final ArrayDeque<Integer> DEQUE = new ArrayDeque<>();
    static final BitSet BITS = new BitSet();
    static final Hashtable<Integer, Integer> TABLE = new Hashtable<>();
    static final Vector<Integer> VECTOR = new Vector<>();
    static final ConcurrentHashMap<Integer, Integer> COUNTS = new ConcurrentHashMap<>();
    static final ConcurrentLinkedQueue<Integer> QUEUE = new ConcurrentLinkedQueue<>();
    static final LinkedBlockingQueue<Integer> BLOCKING = new LinkedBlockingQueue<>();
    static int sink;

    static int regex(int i) {
        Matcher matcher = ADDRESS.matcher("to u" + i + "@example.org");
        return matcher.find() ? matcher.group(2).length() : 0;
    }

    static int numbers(int i) {
        BigInteger product = LARGE.multiply(BigInteger.valueOf(i + 1)).add(LARGE);
        BigDecimal third = BigDecimal.valueOf(i).divide(BigDecimal.valueOf(3 + i % 5), 4, RoundingMode.HALF_EVEN);
        return product.mod(LARGE.shiftRight(99)).bitCount() + third.signum();
    }

    static int streams(int i) {
        List<Integer> list = new ArrayList<>();
        for (int n = 0; n < 6; n++) {
            list.add(RANDOM.nextInt(100 + i % 7));
        }
        list.sort(Comparator.reverseOrder());
        return list.stream().filter(n -> n % 3 != 0).collect(Collectors.groupingBy(n -> n & 3)).size();
    }

    static int collections(int i) {
        int key = RANDOM.nextInt(300);
        if (TREE.remove(key) == null) {
            TREE.put(key, "value");
        }
        HEAP.add(key);
        DEQUE.addLast(key);
        BITS.flip(key);
        return BITS.nextSetBit(key) + (HEAP.size() > 40 ? HEAP.poll() + DEQUE.pollFirst() : 0);
    }

    static int locks(int i) {
        int key = RANDOM.nextInt(300);
        if (TABLE.remove(key) == null) {
            TABLE.put(key, i);
        }
        VECTOR.add(key);
        return VECTOR.size() > 9 ? VECTOR.remove(0) : 0;
    }

    static int concurrent(int i) {
        if (COUNTS.merge(RANDOM.nextInt(300), 1, Integer::sum) > 3) {
            COUNTS.remove(RANDOM.nextInt(300));
        }
        QUEUE.offer(i);
        BLOCKING.offer(i);
        return QUEUE.poll() + BLOCKING.poll();
    }

    static int text(int i) {
        StringTokenizer parts = new StringTokenizer(MONEY.format(i * 37L) + LocalDate.ofEpochDay(i), ",.-");
        return parts.countTokens() + Integer.parseInt(parts.nextToken());
    }

    static int zip(int i) {
        try (CheckedOutputStream stream = new CheckedOutputStream(new ByteArrayOutputStream(4), new CRC32())) {
            for (int n = 0; n < 9; n++) {
                stream.write(i + n);
            }
            return (int) stream.getChecksum().getValue();
        } catch (IOException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public static void main(String[] arguments) throws IOException {
        IntUnaryOperator[] tasks = {Library::regex, Library::numbers,    Library::streams, Library::collections,
                                    Library::locks, Library::concurrent, Library::text,    Library::zip};
        for (IntUnaryOperator task : tasks) {
            for (int i = 0; i < 400_000; i++) {
                sink += task.applyAsInt(i % 20_000);
            }
        }
        // The judge needs to know where libjvm is.
        Files.readAllLines(Paths.get("/proc/self/maps")).forEach(System.err::println);
    }
}
