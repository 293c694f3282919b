import java.lang.instrument.Instrumentation;

/** Is its own agent, and replaces a hot class a known number of times. */
public class Redefining {
    static Instrumentation instrumentation;
    static long sink;

    static class Hot {
        static int work(int x) {
            for (int i = 0; i < 50; i++) x = x * x + i;
            return x;
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round <= 4; round++) {
            if (round > 0) instrumentation.retransformClasses(Hot.class);
            for (int i = 0; i < 2_000_000; i++) sink += Hot.work(i);
        }
    }
}
