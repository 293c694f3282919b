import java.util.function.LongSupplier;

/**
 * Takes the place of the Trial of tests/findings, and runs until it is ended. That one reads the clock after each
 * operation, which takes QEMU a fifth of a fast twin's time, in code that look-ahead cannot walk.
 */
final class Trial {
    static volatile long sink;

    static boolean isMended(String[] arguments) {
        return arguments[0].equals("mended");
    }

    static void run(String[] arguments, LongSupplier slow, LongSupplier mended) {
        LongSupplier operation = isMended(arguments) ? mended : slow;
        for (;;) sink = operation.getAsLong();
    }
}
