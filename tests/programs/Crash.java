import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/** Gets a store to raw memory compiled. With an argument, it then crashes the JVM there. */
public class Crash {
    // sun.misc.Unsafe cannot be named under --release 8.
    static final MethodHandle PUT = unsafe("putLong", MethodType.methodType(void.class, long.class, long.class));

    static MethodHandle unsafe(String name, MethodType type) {
        try {
            Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return MethodHandles.lookup().bind(instance.get(null), name, type);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void store(long address) throws Throwable {
        PUT.invokeExact(address, 1L);
    }

    public static void main(String[] args) throws Throwable {
        long memory = (long) unsafe("allocateMemory", MethodType.methodType(long.class, long.class)).invokeExact(8L);
        for (int i = 0; i < 50_000; i++) {
            store(memory);
        }
        store(args.length > 0 ? 8 : memory);
    }
}
