import java.lang.management.ManagementFactory;

/** The Java twin of workload.c. It also has a field and a range check for the notes to find. */
public final class SelfTest {
    private static final int PHASE_COUNT = 3;
    private static final int TURNS = 20_000;
    private static final int WARM_UP_CALLS = 400;
    private static final long PART_NANOSECONDS = 3_000_000;
    private static final long TOTAL_NANOSECONDS = 1_000_000_000;
    private static final long FACTOR = 6364136223846793005L;
    private static final long STEP = 1442695040888963407L;
    private static boolean hasCpuClock = true;

    // A wrong offset would name one of the field's neighbours.
    long decoy1, decoy2, counted, decoy3, decoy4, decoy5, decoy6;
    long[] table = new long[256];

    long rare(long x) {
        return x + 1;
    }

    long hot(long x, int turns) {
        for (int i = 0; i < turns; i++) {
            x = x * FACTOR + STEP;
            if (x >>> 62 == 0) counted++;
        }
        return rare(x) + 1;
    }

    long warm(long x, int turns) {
        for (int i = 0; i < turns; i++) x = (x * FACTOR + STEP) ^ table[(int) (x >>> 56)];
        return x;
    }

    long cool(long x, int turns) {
        for (int i = 0; i < turns; i++) x = x * FACTOR + STEP + x / (x >>> 40 | 1);
        return x;
    }

    long first(long x, int turns) {
        return hot(x, turns) + 1;
    }

    long second(long x, int turns) {
        return warm(x, turns) + 2;
    }

    long third(long x, int turns) {
        return cool(x, turns) + 3;
    }

    long run(int phase, long x, int turns) {
        return phase == 0 ? first(x, turns) : phase == 1 ? second(x, turns) : third(x, turns);
    }

    /** A trimmed runtime may lack java.management. The wall clock then paces the run, and there is no truth. */
    static long time() {
        try {
            if (hasCpuClock) return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        } catch (LinkageError | UnsupportedOperationException absent) {
            hasCpuClock = false;
        }
        return System.nanoTime();
    }

    public static void main(String[] arguments) {
        SelfTest test = new SelfTest();
        long[] times = new long[PHASE_COUNT];
        long[] calls = new long[PHASE_COUNT];
        long x = 1;
        for (int i = 0; i < PHASE_COUNT * WARM_UP_CALLS; i++) x = test.run(i % PHASE_COUNT, x, 20);
        time();
        while (times[0] + times[1] + times[2] < TOTAL_NANOSECONDS) {
            for (int phase = 0; phase < PHASE_COUNT; phase++) {
                long wanted = PART_NANOSECONDS + (x >>> 44) << PHASE_COUNT - 1 - phase;
                long count = times[phase] > 0 ? 1 + wanted * calls[phase] / times[phase] : 1;
                long start = time();
                for (long i = 0; i < count; i++) x = test.run(phase, x, TURNS);
                times[phase] += time() - start;
                calls[phase] += count;
            }
        }
        System.out.println(hasCpuClock ? "truth " + times[0] + " " + times[1] + " " + times[2] : "truth 0 0 0");
    }
}
