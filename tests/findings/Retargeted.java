import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** Keeps a setting that changes every 20 ms in a call site, or in a field. */
// seconds: 3
// says: target changed
public class Retargeted {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle RATE = SITE.dynamicInvoker();
    static int rate = 1;
    static long nextChange;

    static long slow(int[] amounts) {
        if (isDue()) SITE.setTarget(MethodHandles.constant(int.class, ++rate));
        try {
            return scaled(amounts);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long scaled(int[] amounts) throws Throwable {
        long sum = 0;
        for (int amount : amounts) sum += amount * (int) RATE.invokeExact(); // finding: deoptimisation
        return sum;
    }

    static long mended(int[] amounts) {
        if (isDue()) rate++;
        long sum = 0;
        for (int amount : amounts) sum += amount * rate;
        return sum;
    }

    static boolean isDue() {
        long now = System.nanoTime();
        if (now < nextChange) return false;
        nextChange = now + 20_000_000;
        return true;
    }

    public static void main(String[] arguments) {
        int[] amounts = new int[1000];
        Trial.run(arguments, () -> slow(amounts), () -> mended(amounts));
    }
}
