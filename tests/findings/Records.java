/** Reads one member of wide records that lie in one array, or an array of that member alone. */
public class Records {
    static final int COUNT = 300_000, WIDTH = 40;
    final long[] records = new long[COUNT * WIDTH], balances = new long[COUNT];

    long slow() {
        long sum = 0;
        for (int i = 0; i < COUNT; i++) sum += records[i * WIDTH + 3]; // finding: strided-access
        return sum;
    }

    long mended() {
        long sum = 0;
        for (int i = 0; i < COUNT; i++) sum += balances[i];
        return sum;
    }

    // says: Records.records
    public static void main(String[] arguments) {
        Records table = new Records();
        Trial.run(arguments, table::slow, table::mended);
    }
}
