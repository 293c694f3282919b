import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;

/** Another thread keeps reloading a feature toggle, which is behind a switch point, or in a field. */
// held out
// seconds: 4
public class Toggles {
    static final VolatileCallSite SITE = new VolatileCallSite(MethodHandles.constant(boolean.class, true));
    static final MethodHandle IS_ON = SITE.dynamicInvoker();
    static SwitchPoint unchanged = new SwitchPoint();
    static volatile boolean isOn = true;

    static boolean isOnByHandle() {
        try {
            return (boolean) IS_ON.invokeExact(); // finding: deoptimisation
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long slow(int[] prices) {
        long total = 0;
        for (int price : prices) total += isOnByHandle() ? price - 1 : price;
        return total;
    }

    static long mended(int[] prices) {
        long total = 0;
        for (int price : prices) total += isOn ? price - 1 : price;
        return total;
    }

    static long reload() {
        java.util.concurrent.locks.LockSupport.parkNanos(30_000_000);
        SwitchPoint old = unchanged;
        MethodHandle yes = MethodHandles.constant(boolean.class, true);
        SITE.setTarget((unchanged = new SwitchPoint()).guardWithTest(yes, yes));
        SwitchPoint.invalidateAll(new SwitchPoint[] {old});
        isOn = true;
        return 0;
    }

    public static void main(String[] arguments) {
        int[] prices = new int[2000];
        Trial.beside(Toggles::reload);
        Trial.run(arguments, () -> slow(prices), () -> mended(prices));
    }
}
