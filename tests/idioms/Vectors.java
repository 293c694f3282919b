import java.util.function.IntConsumer;

/** A loop that C2 vectorises. */
class Vectors implements IntConsumer {
    final int[] a = new int[512], b = new int[512];

    static void with(int[] a, int[] b) {
        for (int i = 0; i < a.length; i++) {
            a[i] += b[i];
        }
    }

    public void accept(int i) {
        with(a, b);
    }
}
