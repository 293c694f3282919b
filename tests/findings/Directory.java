import java.util.TreeMap;

/** Looks up random keys in a large tree, or in an array. */
public class Directory { // held out
    static final int COUNT = 1 << 19;
    static int key = 1;

    static int nextKey() {
        return (key = key * 1664525 + 1013904223) >>> 13;
    }

    static long slow(TreeMap<Integer, Integer> map) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += map.get(nextKey()); // finding: pointer-chasing
        return sum;
    }

    static long mended(int[] values) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += values[nextKey()];
        return sum;
    }

    // flags: -XX:+UseParallelGC -Xms1g -Xmn600m
    public static void main(String[] arguments) {
        TreeMap<Integer, Integer> map = new TreeMap<>();
        for (int i = 0; i < COUNT; i++) map.put(i, i);
        int[] values = new int[COUNT];
        Trial.run(arguments, () -> slow(map), () -> mended(values));
    }
}
