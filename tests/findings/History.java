/** Keeps each record for a while beyond a small young generation, or writes over the oldest. */
public class History {
    // seconds: 0.8
    // record: -F 3000
    // flags: -XX:+UseSerialGC -Xms200m -Xmx200m -Xmn3m
    static final class Record { long time, value; }

    static final Record[] RECENT = new Record[1 << 19];
    static int next;

    static long slow() {
        for (int i = 0; i < 10_000; i++) {
            Record record = new Record(); // finding: gc
            record.time = i;
            RECENT[next++ & (RECENT.length - 1)] = record;
        }
        return next;
    }

    static long mended() {
        for (int i = 0; i < 10_000; i++) {
            RECENT[next++ & (RECENT.length - 1)].time = i;
        }
        return next;
    }

    public static void main(String[] arguments) {
        java.util.Arrays.setAll(RECENT, i -> new Record());
        Trial.run(arguments, History::slow, History::mended);
    }
}
