package hotasmjmh;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Makes "java -jar hotasm-jmh.jar" the hotasm command, without JMH. hotasm replaces the JVM in its process, so that
 * signals, job control and the exit status need no go-between.
 */
public final class Main {
    /** What hotasm itself exits with when it fails before the program starts. */
    private static final int FAILED = 125;

    private Main() {
    }

    /** Returns only if it fails, with the reason. A null environment is the present one. */
    private static native String exec(byte[][] words, byte[][] environment, int[] descriptorsToClose,
                                      long blockedSignals);

    /**
     * Runs the carried hotasm.
     *
     * @param arguments those of the hotasm command
     */
    public static void main(String[] arguments) {
        Map<Integer, String> inherited = openDescriptors();
        inherited.values().removeIf(Main::isOfTheJvm);
        if (mayHaveOpenedPorts())
            inherited.entrySet().removeIf(each -> each.getKey() > 2 && each.getValue().startsWith("socket:"));
        String failure;
        try {
            Installation installation = Installation.obtain();
            System.load(installation.library("hotasm-exec").toString());
            byte[][] words = words(installation.program().toString(), arguments), environment = environment();
            String[] blocked = Streams.statusOfThisProcess("SigBlk");
            deletePerformanceData();
            Map<Integer, String> own = openDescriptors();
            own.entrySet().removeAll(inherited.entrySet());
            int[] toClose = own.keySet().stream().mapToInt(Integer::intValue).toArray();
            failure = "cannot run " + installation.program() + ": " +
                      exec(words, environment, toClose, blocked == null ? 0 : Long.parseUnsignedLong(blocked[0], 16));
        } catch (SetupException | UnsatisfiedLinkError e) {
            failure = e.getMessage();
        }
        System.err.println("hotasm: " + failure);
        System.exit(FAILED);
    }

    /**
     * Java's strings have lost any bytes that the locale cannot spell, so these come from the kernel where they can.
     */
    private static byte[][] words(String program, String[] arguments) {
        String encoding = System.getProperty("sun.jnu.encoding", "UTF-8");
        Charset charset = Charset.isSupported(encoding) ? Charset.forName(encoding) : StandardCharsets.UTF_8;
        byte[][] given = split(Streams.aboutThisProcess("cmdline")), words = new byte[arguments.length + 1][];
        words[0] = program.getBytes(charset);
        for (int i = 0; i < arguments.length; i++) {
            int place = given == null ? -1 : given.length - arguments.length + i;
            boolean isSame = place >= 0 && new String(given[place], charset).equals(arguments[i]);
            words[i + 1] = isSame ? given[place] : arguments[i].getBytes(charset);
        }
        return words;
    }

    /** The kernel has it as it was before the JVM added to it. */
    private static byte[][] environment() {
        return split(Streams.aboutThisProcess("environ"));
    }

    private static byte[][] split(String terminated) {
        if (terminated == null) return null;
        List<byte[]> parts = new ArrayList<>();
        for (int start = 0, end; (end = terminated.indexOf(0, start)) >= 0; start = end + 1)
            parts.add(terminated.substring(start, end).getBytes(StandardCharsets.ISO_8859_1));
        return parts.toArray(new byte[0][]);
    }

    /** Returns what each descriptor leads to. It is empty on a system without /proc. */
    private static Map<Integer, String> openDescriptors() {
        Map<Integer, String> targets = new HashMap<>();
        String[] numbers = new File("/proc/self/fd").list();
        for (String number : numbers == null ? new String[0] : numbers) {
            try {
                targets.put(Integer.valueOf(number),
                            Files.readSymbolicLink(Paths.get("/proc/self/fd", number)).toString());
            } catch (IOException closedSince) {
                // One of them was the listing's own.
            }
        }
        return targets;
    }

    /** Tells the files that the JVM opened before main from those that a shell opened for the command. */
    private static boolean isOfTheJvm(String target) {
        List<String> classPath = Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator));
        return target.startsWith(realPath(System.getProperty("java.home")) + "/") || target.contains("/hsperfdata_") ||
                classPath.stream().anyMatch(entry -> realPath(entry).equals(target));
    }

    /** These variables are meant for the profiled JVM, which could not open a port that this one had left open. */
    private static boolean mayHaveOpenedPorts() {
        return Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .map(System::getenv)
                .anyMatch(options -> options != null && options.matches("(?s).*(agent|-Xrun|management).*"));
    }

    private static String realPath(String path) {
        try {
            return new File(path).getCanonicalPath();
        } catch (IOException e) {
            return path;
        }
    }

    /** A JVM deletes this file when it exits, and this one never will. jps would take hotasm for a JVM. */
    private static void deletePerformanceData() {
        String maps = Streams.aboutThisProcess("maps");
        for (String line : maps == null ? new String[0] : maps.split("\n")) {
            if (line.matches(".*/hsperfdata_[^/]*/\\d+")) new File(line.substring(line.indexOf('/'))).delete();
        }
    }
}
