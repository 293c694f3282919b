/** Reads one array at an offset while it writes another, which might be the same. The twin copies first. */
public class Offsets {
    int[] from = new int[4096 + 8], to = new int[4096];
    int offset = 1;

    long slow() {
        int[] from = this.from, to = this.to;
        int offset = this.offset;
        for (int i = 0; i < to.length; i++) to[i] = from[i + offset] * 3 + 1; // finding: not-vectorised
        return to[7];
    }

    long mended() {
        int[] to = this.to;
        System.arraycopy(from, offset, to, 0, to.length);
        for (int i = 0; i < to.length; i++) to[i] = to[i] * 3 + 1;
        return to[7];
    }

    public static void main(String[] arguments) {
        Offsets offsets = new Offsets();
        Trial.run(arguments, offsets::slow, offsets::mended);
    }
}
