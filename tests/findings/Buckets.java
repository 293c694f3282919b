/** Picks buckets with a remainder, or with a mask. */
public class Buckets {
    static int slow(int[] table, int hash) {
        for (int i = 0; i < 100_000; i++) {
            int slot = (hash * 31 + i) % table.length; // finding: division
            hash = slot + 7;
        }
        return hash;
    }

    static int mended(int[] table, int hash) {
        for (int i = 0; i < 100_000; i++) {
            int slot = (hash * 31 + i) & (table.length - 1);
            hash = slot + 7;
        }
        return hash;
    }

    public static void main(String[] arguments) {
        int[] prime = new int[100_003], even = new int[1 << 17];
        Trial.run(arguments, () -> slow(prime, 1), () -> mended(even, 1));
    }
}
