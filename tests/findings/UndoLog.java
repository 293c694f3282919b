import java.util.LinkedList;

/** Keeps a long linked log of steps, or the same steps in an array. */
public class UndoLog {
    // held out
    // flags: -XX:+UseParallelGC -Xmx256m -Xmn8m
    static final int KEPT = 1 << 20;
    static final LinkedList<int[]> STEPS = new LinkedList<>();
    static final int[] RING = new int[KEPT];
    static int next;

    static long slow() {
        for (int i = 0; i < 10_000; i++) {
            STEPS.addLast(new int[] {i}); // finding: gc
            if (STEPS.size() > KEPT) {
                STEPS.removeFirst();
            }
        }
        return STEPS.size();
    }

    static long mended() {
        for (int i = 0; i < 10_000; i++) {
            RING[next++ & (KEPT - 1)] = i;
        }
        return next;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, UndoLog::slow, UndoLog::mended);
    }
}
