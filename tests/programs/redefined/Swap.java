import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Runs Work, redefines it from the class file that its argument names, and runs it for as long again. */
public class Swap {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void run(Work work) {
        long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + 400_000_000L;
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) work.spin();
    }

    public static void main(String[] arguments) throws Exception {
        run(new Work());
        instrumentation.redefineClasses(new ClassDefinition(Work.class, Files.readAllBytes(Paths.get(arguments[0]))));
        run(new Work());
    }
}
