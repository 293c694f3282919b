/** Hashes in a method that a forgotten option keeps from the compilers, or in one that it does not name. */
// flags: -XX:CompileCommand=quiet -XX:CompileCommand=exclude,Excluded::legacy*
// says: CompileCommand
public class Excluded {
    static long legacyHash(byte[] bytes) {
        long hash = 0;
        for (int i = 0; i < bytes.length; i++) hash += bytes[i] ^ i; // finding: not-compiled
        return hash;
    }

    static long hash(byte[] bytes) {
        long hash = 0;
        for (int i = 0; i < bytes.length; i++) hash += bytes[i] ^ i;
        return hash;
    }

    public static void main(String[] arguments) {
        byte[] bytes = new byte[10_000];
        Trial.run(arguments, () -> legacyHash(bytes), () -> hash(bytes));
    }
}
