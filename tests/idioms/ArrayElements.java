import java.util.function.IntConsumer;

/** Loads and stores of elements, at variable and constant indexes. */
class ArrayElements implements IntConsumer {
    final int[] ints = new int[64];
    final byte[] bytes = new byte[64];
    final long[] longs = new long[64];
    final double[] doubles = new double[64];

    static void with(int[] a, byte[] b, long[] c, double[] d, int i) {
        a[i] = b[i];
        c[3] = c[i];
        d[i] = d[1];
    }

    public void accept(int i) {
        with(ints, bytes, longs, doubles, i & 63);
    }
}
