import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.function.IntConsumer;

/**
 * Runs each named program of the corpus until C2 has compiled it, and then long enough to be sampled. A program has a
 * method "with" its idiom, and may have one "without" that differs in nothing else.
 */
public class Corpus {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    /** The timer sampler needs more of both, since its rate is low and a reading of the clock may cost it a sample. */
    static final long MILLISECONDS = Long.getLong("milliseconds", 20), BATCHES = Long.getLong("batches", 1);

    public static void main(String[] names) throws Exception {
        for (String name : names) {
            IntConsumer program = (IntConsumer) Class.forName(name).getDeclaredConstructor().newInstance();
            for (int round = 0; round < 2; round++) {
                long end = THREADS.getCurrentThreadCpuTime() + MILLISECONDS * 1_000_000;
                do {
                    for (int batch = 0; batch < BATCHES; batch++) {
                        for (int i = 0; i < 20_000; i++) {
                            program.accept(i);
                        }
                    }
                } while (THREADS.getCurrentThreadCpuTime() < end);
            }
            printOffsets(program.getClass());
        }
        for (String name :
             new String[] {"ArrayList", "AbstractList", "HashMap", "HashMap$Node", "concurrent.atomic.AtomicInteger"}) {
            printOffsets(Class.forName("java.util." + name));
        }
        printOffsets(Integer.class);
        System.err.println("offset int[] base " + unsafe().arrayBaseOffset(int[].class));
    }

    /** Where the JVM put each field, for checking the names in the notes. */
    static void printOffsets(Class<?> owner) throws Exception {
        for (Field field : owner.getDeclaredFields()) {
            long offset = Modifier.isStatic(field.getModifiers()) ? -1 : unsafe().objectFieldOffset(field);
            System.err.println("offset " + owner.getName().replaceAll(".*\\.", "") + " " + field.getName() + " " +
                               offset);
        }
        for (Class<?> nested : owner.getName().contains(".") ? new Class<?>[ 0 ] : owner.getDeclaredClasses()) {
            printOffsets(nested);
        }
    }

    static sun.misc.Unsafe unsafe() throws Exception {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (sun.misc.Unsafe) field.get(null);
    }
}
