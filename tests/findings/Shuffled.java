import java.util.Arrays;
import java.util.Collections;
import java.util.Random;

/** Casts objects that lie all over the heap. The cast's check touches each first, but is not the cause. */
public class Shuffled {
    static class Point { int x = 1; }

    static long slow(Object[] points) {
        int sum = 0;
        for (Object point : points) sum += ((Point) point).x; // finding: scattered-access
        return sum;
    }

    static long mended(int[] xs) {
        int sum = 0;
        for (int x : xs) sum += x;
        return sum;
    }

    // flags: -XX:+UseParallelGC -Xms1g -Xmn600m
    public static void main(String[] arguments) {
        Object[] points = new Object[1 << 22];
        Arrays.setAll(points, i -> new Point());
        if (!Trial.isMended(arguments)) Collections.shuffle(Arrays.asList(points), new Random(1));
        int[] xs = new int[points.length];
        Trial.run(arguments, () -> slow(points), () -> mended(xs));
    }
}
