/** Calls an accessor whose error message makes it too big to inline, or one that leaves the message to another. */
// says: FreqInlineSize
public class ColdBulk {
    final int[] cells = new int[4096];
    int a, b, c, d, e, f;

    int get(int i) {
        if (i >= cells.length) {
            String state = new StringBuilder("a=").append(a).append(" b=").append(b).append(" c=").append(c).toString();
            String more = new StringBuilder("d=").append(d).append(" e=").append(e).append(" f=").append(f).toString();
            String ends = String.format("%d %d %d %d", cells[0], cells[1], cells[cells.length - 2], cells[i - 1]);
            String sums = String.format("%d %d %d %d %d %d", a + b, b + c, c + d, d + e, e + f, f + a);
            String gaps = String.format("%d %d %d %d %d %d", a - b, b - c, c - d, d - e, e - f, f - a);
            throw new IllegalArgumentException(
                    String.format("%d: %s; %s; %s; %s; %s", i, state, more, ends, sums, gaps));
        }
        return cells[i];
    }

    int leanGet(int i) {
        return i >= cells.length ? get(i) : cells[i];
    }

    long slow() {
        long sum = 0;
        for (int i = 0; i < 4096; i++) sum += get(i); // finding: not-inlined
        return sum;
    }

    long mended() {
        long sum = 0;
        for (int i = 0; i < 4096; i++) sum += leanGet(i);
        return sum;
    }

    public static void main(String[] arguments) {
        ColdBulk grid = new ColdBulk();
        Trial.run(arguments, grid::slow, grid::mended);
    }
}
