/** Calls a small method that an option keeps from being inlined, or one that it does not name. */
// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Pinned::traced*
// record: --jit-log
// says: dontinline
public class Pinned {
    static int tracedScale(int x) {
        return 3 * x + 1;
    }

    static int scale(int x) {
        return 3 * x + 1;
    }

    static long slow(int[] values) {
        long sum = 0;
        for (int value : values) sum += tracedScale(value); // finding: not-inlined
        return sum;
    }

    static long mended(int[] values) {
        long sum = 0;
        for (int value : values) sum += scale(value);
        return sum;
    }

    public static void main(String[] arguments) {
        int[] values = new int[4096];
        Trial.run(arguments, () -> slow(values), () -> mended(values));
    }
}
