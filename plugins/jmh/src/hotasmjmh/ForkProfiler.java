package hotasmjmh;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * Runs each fork under hotasm. JMH makes one instance in the host, which wraps the fork and reads the result, and
 * another in the fork, which marks the measurement iterations.
 */
@SuppressWarnings("rawtypes") // As in JMH's interfaces.
public abstract class ForkProfiler implements ExternalProfiler, InternalProfiler {
    private static final String IN_FORK = "hotasm.fork";

    /** JMH makes many instances, and each setting needs trying, or mentioning, only once. */
    private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();

    final String name;
    final String window;
    final Options options;
    Tool tool;

    private final Map<String, Integer> trials = new HashMap<>();
    private Path folder;
    private Marks marks;
    private int measuredIterations;

    /** Each profiler has a window of its own, or two at once would count every operation twice. */
    ForkProfiler(String name, String window) {
        this.name = name;
        this.window = window;
        options = new Options(name);
    }

    abstract void declareOptions();

    /** hotasm's arguments up to the "--", but for the choice of when to measure. */
    abstract List<String> command(Path output);

    /** Arguments that make hotasm measure only the window. */
    abstract List<String> windowArguments();

    abstract Collection<? extends Result> collect(Trial trial) throws IOException;

    /** Checks that need no run of hotasm. */
    void checkOptions() throws ProfilerException {
    }

    /** The words of another command that hotasm is to run under. */
    List<String> wrapper() {
        return Collections.emptyList();
    }

    void beforeFirstFork(BenchmarkParams params) {
    }

    protected final void configure(String line) throws ProfilerException {
        declareOptions();
        options.accept(
                "delay", Options.Type.MILLISECONDS,
                "Start this long after the fork does. Default: -1, which measures exactly the measurement iterations.");
        options.accept("length", Options.Type.MILLISECONDS,
                       "Measure for this long. Default: -1, as long as the measurement iterations.");
        options.accept(
                "binary", Options.Type.PATH,
                "The hotasm executable, or \"carried\" for the jar's own. Default: beside the jar, else on PATH, else carried.");
        options.parse(line);
        if (Boolean.getBoolean(IN_FORK)) return;
        if (options.number("length") == 0) throw options.failure("length must be more than 0");
        checkOptions();
        tool = Tool.find(options);
        if (SEEN.contains(name + ':' + line)) return;
        tryOut();
        SEEN.add(name + ':' + line);
        options.notes().forEach(System.err::println);
    }

    /** Measures a program that does nothing, so that a wrong event or a refusal shows before any benchmark runs. */
    private void tryOut() throws ProfilerException {
        List<String> trial = command(Paths.get("/dev/null"));
        trial.addAll(Arrays.asList("--", tool.path, "--version"));
        try {
            Outcome outcome = tool.run(trial);
            if (outcome.status != 0) throw new ProfilerException(outcome.output.trim());
        } catch (IOException e) {
            throw options.failure("cannot run " + tool.path + ": " + e.getMessage());
        }
    }

    final boolean usesWindow() {
        return options.number("delay") < 0;
    }

    private Path output() {
        return temporaryFile("result");
    }

    /** Gives a path in this profiler's own folder. Both are deleted when JMH ends. */
    final Path temporaryFile(String fileName) {
        try {
            if (folder == null) {
                folder = Files.createTempDirectory("hotasm-jmh");
                folder.toFile().deleteOnExit();
            }
            folder.resolve(fileName).toFile().deleteOnExit();
            return folder.resolve(fileName);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public final Collection<String> addJVMInvokeOptions(BenchmarkParams params) {
        List<String> command = command(output());
        command.add(0, tool.path);
        command.addAll(0, wrapper());
        if (usesWindow()) {
            command.addAll(windowArguments());
        } else {
            IterationParams measurement = params.getMeasurement();
            long planned = measurement.getCount() * measurement.getTime().convertTo(TimeUnit.MILLISECONDS);
            long length = options.number("length") > 0 ? options.number("length") : planned;
            command.add("--delay=" + options.number("delay") + "ms");
            if (length > 0) command.add("--duration=" + length + "ms");
        }
        command.add("--");
        return command;
    }

    @Override
    public final Collection<String> addJVMOptions(BenchmarkParams params) {
        return Collections.singleton("-D" + IN_FORK + "=true");
    }

    @Override
    public final void beforeTrial(BenchmarkParams params) {
        if (trials.putIfAbsent(params.id(), 0) == null) beforeFirstFork(params);
        output().toFile().delete();
    }

    @Override
    public final Collection<? extends Result> afterTrial(BenchmarkResult result, long pid, File out, File err) {
        BenchmarkParams params = result.getParams();
        int started = trials.merge(params.id(), 1, Integer::sum);
        int fork = (started - 1) % (params.getWarmupForks() + params.getForks()) + 1 - params.getWarmupForks();
        try {
            if (fork <= 0) return Collections.emptyList();
            if (!Files.exists(output()))
                return text("hotasm left no result; its message is in the fork's output above.");
            return collect(new Trial(result, fork, output()));
        } catch (IOException e) {
            return text("Cannot read hotasm's result: " + e);
        } finally {
            output().toFile().delete();
        }
    }

    final List<Result> text(String text) {
        return new ArrayList<>(Collections.singleton(new TextResult(text + System.lineSeparator(), name)));
    }

    @Override
    public final void beforeIteration(BenchmarkParams params, IterationParams iteration) {
        String path = System.getenv("HOTASM_MARKS");
        if (marks == null && path != null && usesWindow()) marks = new Marks(path, window, options.number("length"));
        if (marks != null && iteration.getType() == IterationType.MEASUREMENT) marks.beginIteration();
    }

    @Override
    public final Collection<? extends Result> afterIteration(BenchmarkParams params, IterationParams iteration,
                                                             IterationResult result) {
        // A thread that threw leaves no result.
        String path = System.getenv("HOTASM_MARKS");
        if (path != null && result.getRawPrimaryResults().size() < params.getThreads()) Marks.markFailure(path);
        if (iteration.getType() != IterationType.MEASUREMENT) return Collections.emptyList();
        boolean isLast = ++measuredIterations == iteration.getCount();
        // All operations, with those that threads do while they wait for each other: the window has them too.
        if (marks != null) marks.endIteration(result.getMetadata().getAllOps(), isLast);
        if (!isLast || Boolean.getBoolean(IN_FORK)) return Collections.emptyList();
        return text("-prof " + name + " measures a forked JVM, and with -f 0 there is none. Use -f 1.");
    }

    @Override
    public final boolean allowPrintOut() {
        return true;
    }

    @Override
    public final boolean allowPrintErr() {
        return true;
    }
}
