/** Spends its time in a stub and in a tiny method, on behalf of known callers. */
public class Callers {
    static final byte[] SOURCE = new byte[1 << 16];
    static final byte[] TARGET = new byte[1 << 16];
    static int size = SOURCE.length;
    static long sink;

    static void inlined() {
        System.arraycopy(SOURCE, 0, TARGET, 0, size); // the copy
    }

    static void copier() {
        inlined();
    }

    static long tiny(long value) {
        return value * 31 + 1;
    }

    static void counter() {
        for (int i = 0; i < 500; i++) sink = tiny(sink);
    }

    static void round() {
        copier();
        counter();
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 400_000; i++) round();
    }
}
