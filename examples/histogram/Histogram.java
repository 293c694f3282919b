import java.io.FileWriter;
import java.io.IOException;
import java.util.Random;

/** Counts hashes into 1,024 buckets. docs/reading-a-report.md makes it faster. */
public class Histogram {
    static int bucketOf(int hash, int buckets) {
        return Math.floorMod(hash, buckets);
    }

    static void count(int[] hashes, int[] counts) {
        for (int hash : hashes) {
            counts[bucketOf(hash, counts.length)]++;
        }
    }

    /** Returns how many hashes it counted. */
    static long countFor(long nanoseconds, int[] hashes, int[] counts) {
        long done = 0;
        for (long end = System.nanoTime() + nanoseconds; System.nanoTime() < end; done += hashes.length) {
            count(hashes, counts);
        }
        return done;
    }

    public static void main(String[] arguments) throws IOException {
        int[] hashes = new Random(1).ints(4096).toArray(), counts = new int[1024];
        for (int warmUp = 0; warmUp < 1000; warmUp++) {
            countFor(1_000_000, hashes, counts);
        }
        long begin = System.nanoTime(), done = countFor(3_000_000_000L, hashes, counts), end = System.nanoTime();
        // These marks tell hotasm which part to measure, and how many operations it did.
        String marks = System.getenv("HOTASM_MARKS");
        if (marks != null) {
            try (FileWriter file = new FileWriter(marks, true)) {
                file.write("begin count " + begin + "\nend count " + end + " " + done + "\n");
            }
        }
    }
}
