/** Probes a large Bloom filter at four places, or at four bits of one word. */
public class Bloom { // held out
    final long[] bits = new long[1 << 23];
    long key;

    long slow() {
        long found = 0;
        for (int i = 0; i < 10_000; i++) {
            long hash = ++key * 0x9e3779b97f4a7c15L;
            for (int probe = 0; probe < 4; probe++) {
                hash = (hash ^ hash >>> 29) * 0xbf58476d1ce4e5b9L;
                found += bits[(int) (hash >>> 41)] >>> hash & 1; // finding: scattered-access
            }
        }
        return found;
    }

    // still true
    long mended() {
        long found = 0;
        for (int i = 0; i < 10_000; i++) {
            long hash = ++key * 0x9e3779b97f4a7c15L;
            hash = (hash ^ hash >>> 29) * 0xbf58476d1ce4e5b9L;
            found += Long.bitCount(bits[(int) (hash >>> 41)] & (1L << hash | 1L << (hash >> 6) | 1L << (hash >> 12)));
        }
        return found;
    }

    public static void main(String[] arguments) {
        Bloom bloom = new Bloom();
        Trial.run(arguments, bloom::slow, bloom::mended);
    }
}
