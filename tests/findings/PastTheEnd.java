/** Finds the end of each row by running past it, or by its length. With this flag, each overrun is a trap. */
// flags: -XX:-OmitStackTraceInFastThrow
// record: --jit-log
// says: range_check
public class PastTheEnd {
    static long slow(int[] row) {
        long sum = 0;
        try {
            for (int i = 0;; i++) sum += row[i]; // finding: deoptimisation
        } catch (ArrayIndexOutOfBoundsException e) {
            return sum;
        }
    }

    static long mended(int[] row) {
        long sum = 0;
        for (int i = 0; i < row.length; i++) sum += row[i];
        return sum;
    }

    public static void main(String[] arguments) {
        int[] row = new int[50];
        Trial.run(arguments, () -> slow(row), () -> mended(row));
    }
}
