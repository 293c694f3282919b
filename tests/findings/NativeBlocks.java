import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Takes a fresh block of native memory for each job, or reuses one. */
public class NativeBlocks {
    // seconds: 0.8
    // record: -g -F 3000
    static final Unsafe UNSAFE = findUnsafe();
    static final long SIZE = 40 << 20, REUSED = UNSAFE.allocateMemory(SIZE);

    static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException error) {
            throw new AssertionError(error);
        }
    }

    /** JDK 8 files the store under the loop's line. */
    static long fill(long block) {
        for (long at = 0; at < SIZE; at += 1024) { // finding: page-faults
            UNSAFE.putLong(block + at, at);        // finding: page-faults
        }
        return block;
    }

    static long slow() {
        UNSAFE.freeMemory(fill(UNSAFE.allocateMemory(SIZE)));
        return 0;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, NativeBlocks::slow, () -> fill(REUSED));
    }
}
