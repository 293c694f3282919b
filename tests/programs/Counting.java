/** Updates fields in compiled code, which a method that is never compiled calls. */
public class Counting {
    int first, second, third, fourth, fifth, sixth, seventh, eighth;

    static void update(Counting counts) {
        for (int i = 0; i < 20000; i++) {
            counts.third = counts.third * 31 + i;
            if (counts.third == i) counts.hashCode();
        }
    }

    static long interpreted(long sum) {
        for (int i = 0; i < 2000; i++) sum = sum * 31 + i;
        return sum;
    }

    /** As a Java agent, it has the method compiled before the JVM tells later agents that it has booted. */
    public static void premain(String options) {
        for (int i = 0; i < 1000; i++) update(new Counting());
    }

    public static void main(String[] arguments) {
        java.lang.management.ThreadMXBean threads = java.lang.management.ManagementFactory.getThreadMXBean();
        Counting counts = new Counting();
        for (long end = threads.getCurrentThreadCpuTime() + 150_000_000; threads.getCurrentThreadCpuTime() < end;) {
            update(counts);
            interpreted(end);
        }
    }
}
