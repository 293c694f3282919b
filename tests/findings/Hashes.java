/** Hashes an array in one chain of multiplications, or in four. */
public class Hashes {
    static final long PRIME = 0x100000001b3L;
    static final long[] WORDS = new long[4096];

    static long slow() {
        long hash = 1;
        for (long word : WORDS) hash = (hash ^ word) * PRIME; // finding: dependency-chain
        return hash;
    }

    static long mended() {
        long a = 1, b = 2, c = 3, d = 4;
        for (int i = 0; i < WORDS.length; i += 4) {
            a = (a ^ WORDS[i]) * PRIME;
            b = (b ^ WORDS[i + 1]) * PRIME;
            c = (c ^ WORDS[i + 2]) * PRIME;
            d = (d ^ WORDS[i + 3]) * PRIME;
        }
        return a ^ b ^ c ^ d;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Hashes::slow, Hashes::mended);
    }
}
