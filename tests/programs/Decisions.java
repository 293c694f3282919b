import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;

/** Makes the JIT take each kind of decision, a known number of times under -Xbatch. With "stay", it then runs on. */
public class Decisions {
    static final int RETARGETS = 6;
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle FACTOR = SITE.dynamicInvoker();
    static int sink;

    interface Work {
        int run(int x) throws Throwable;
    }

    static class Base {
        int step(int x) {
            return x + 1;
        }
    }

    static class Late extends Base {
        @Override
        int step(int x) {
            return x + 2;
        }
    }

    static int turns(int x, boolean isNew) {
        for (int i = 0; i < 20; i++) x = x * x + i;
        if (isNew) x = -x; // the branch
        return x;
    }

    static int retargeted(int x) throws Throwable {
        for (int i = 0; i < 20; i++) x = x * x + (int) FACTOR.invokeExact();
        return x;
    }

    static int overridden(Base base, int x) {
        for (int i = 0; i < 20; i++) x = base.step(x * x);
        return x;
    }

    static int big(int x) {
        if (x == 12345 && sink == 54321) {
            x += new int[] {10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29,
                            30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49,
                            50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69}[x & 31];
        }
        for (int i = 0; i < 20; i++) x = x * x + i;
        return x;
    }

    static int forbidden(int x) {
        for (int i = 0; i < 20; i++) x = x * x + i;
        return x;
    }

    static int through(int x) {
        return forbidden(x) + 1;
    }

    static int calls(Work work, int x) throws Throwable {
        for (int i = 0; i < 20; i++) x = x * x + i;
        return work.run(through(big(x)));
    }

    /** Runs for long enough to be compiled, and then to be sampled. */
    static void repeat(Work work, int milliseconds) throws Throwable {
        for (int i = 0; i < 30_000; i++) sink += work.run(i);
        for (long end = System.nanoTime() + milliseconds * 1_000_000L; System.nanoTime() < end;) {
            for (int i = 0; i < 1000; i++) sink += work.run(i);
        }
    }

    static void mark(String edge) throws IOException {
        String path = System.getenv("HOTASM_MARKS");
        if (path == null) return;
        try (FileOutputStream marks = new FileOutputStream(path, true)) {
            marks.write((edge + " turning " + System.nanoTime() + "\n").getBytes("UTF-8"));
        }
    }

    public static void main(String[] arguments) throws Throwable {
        System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
        repeat(x -> turns(x, false), 100);
        mark("begin");
        Thread.sleep(100);
        repeat(x -> turns(x, true), 100);
        Thread.sleep(100);
        mark("end");
        Base base = new Base();
        repeat(x -> overridden(base, x), 100);
        Class.forName("Decisions$Late");
        repeat(x -> overridden(base, x), 100);
        for (int i = 0; i <= RETARGETS; i++) {
            if (i > 0) SITE.setTarget(MethodHandles.constant(int.class, i));
            repeat(Decisions::retargeted, 30);
        }
        repeat(Decisions::big, 10);
        Work[] works = {x -> x + 1, x -> x + 2, x -> x + 3, x -> x + 4};
        repeat(x -> calls(works[x & 3], x), 400);
        if (arguments.length == 0) return;
        System.out.println("ready");
        if (arguments[0].equals("sleep")) Thread.sleep(Long.MAX_VALUE);
        for (int i = 0;; i++) {
            SITE.setTarget(MethodHandles.constant(int.class, i));
            repeat(Decisions::retargeted, 30);
        }
    }
}
