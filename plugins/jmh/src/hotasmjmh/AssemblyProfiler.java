package hotasmjmh;

import hotasmjmh.Options.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.Result;

/** -prof hotasm: the hottest machine code, with the options of perfasm and dtraceasm. */
@SuppressWarnings("rawtypes")
public class AssemblyProfiler extends ForkProfiler {
    private static final SavedFile RECORDING =
            new SavedFile("savePerfBin", "the recording, and print the command that reads it", ".hotasm");
    private static final SavedFile JSON = new SavedFile("savePerf", "the report as JSON", ".json");
    private static final SavedFile LISTING =
            new SavedFile("saveLog", "the annotated assembly of all sampled code", ".log");
    private static final SavedFile PAGE = new SavedFile("saveHtml", "the report as an HTML page", ".html");
    private static final List<SavedFile> SAVED_FILES = Arrays.asList(RECORDING, JSON, LISTING, PAGE);

    protected AssemblyProfiler() {
        super("hotasm", "measurement");
    }

    @Override
    public String getDescription() {
        return "The hottest machine code, without hsdis or perf";
    }

    @Override
    void declareOptions() {
        options.accept("events", Type.EVENTS,
                       "What to sample. Default: cycles, or cpu-clock without hardware counters.");
        options.accept("frequency", Type.FREQUENCY, "Samples a second. Default: 997.");
        options.accept("sampler", Type.TEXT, "auto, perf, timer or dtrace. Default: auto.");
        options.accept("stacks", Type.BOOLEAN, "Take call stacks, of samples and of waits. Default: false.");
        options.accept("lookAhead", Type.BOOLEAN,
                       "Interpret ahead of samples, to see branches and accesses. Default: true.");
        options.accept("jitLog", Type.BOOLEAN,
                       "Read the JVM's compilation log, for its reasons for inlining and deoptimising. Default: true.");
        options.accept("hotThreshold", Type.FRACTION, "List the regions with at least this share. Default: 0.1.");
        options.accept("top", Type.COUNT, "Rows in each table. Default: 20.");
        options.accept("tooBigThreshold", Type.COUNT,
                       "Fold a region's coolest instructions beyond this many. Default: 400.");
        options.accept("printMargin", Type.COUNT, "Instructions to list before and after a region. Default: 4.");
        options.accept("mergeMargin", Type.COUNT, "Samples this many bytes apart are in one region. Default: 128.");
        options.accept("mergeMethods", Type.BOOLEAN, "Make one region of each compilation. Default: false.");
        options.accept("skipAsm", Type.BOOLEAN, "Print only the tables. Default: false.");
        options.accept("skipInterpreter", Type.BOOLEAN, "List no regions of the interpreter. Default: false.");
        options.accept("skipVMStubs", Type.BOOLEAN, "List no regions of stubs. Default: false.");
        options.accept("intelSyntax", Type.BOOLEAN, "Intel syntax in place of AT&T. Default: false.");
        options.accept("drawIntraJumps", Type.BOOLEAN, "Draw arrows for jumps within a region. Default: true.");
        options.accept("drawInterJumps", Type.BOOLEAN, "Draw arrows for jumps that leave a region. Default: false.");
        options.accept("showCounts", Type.COUNTS,
                       "percent_total, raw for samples, or norm for events per operation. Default: percent_total.");
        SAVED_FILES.forEach(file -> file.declare(options));
        options.accept("sudo", Type.BOOLEAN, "With sampler=dtrace: run dtrace under sudo if need be. Default: true.");
    }

    @Override
    void checkOptions() throws ProfilerException {
        for (SavedFile file : SAVED_FILES) file.check(options);
        if (!options.text("sampler", "").equals("dtrace"))
            options.tolerate("sudo", Type.BOOLEAN, "only sampler=dtrace needs root.");
    }

    @Override
    List<String> command(Path output) {
        List<String> command = new ArrayList<>(Arrays.asList("record", "--output=" + output));
        // That is dtraceasm's name for its one event, the passing of time.
        if (!options.text("events", "").equals("sampled_pc")) options.passOn("events", "--events", command);
        options.passOn("frequency", "--frequency", command);
        options.passOn("sampler", "--sampler", command);
        if (options.flag("stacks", false)) command.add("--stacks");
        if (!options.flag("lookAhead", true)) command.add("--no-look-ahead");
        if (options.flag("jitLog", true)) command.add("--jit-log");
        if (!options.flag("sudo", true)) command.add("--no-sudo");
        return command;
    }

    @Override
    List<String> windowArguments() {
        return Collections.emptyList(); // The report selects.
    }

    private List<String> reportArguments(Path recording, String... more) {
        List<String> command = new ArrayList<>(Arrays.asList("report", recording.toString()));
        if (usesWindow()) command.add("--window=" + window);
        if (options.has("hotThreshold")) {
            command.add("--threshold=" +
                        new BigDecimal(options.text("hotThreshold", null)).movePointRight(2).toPlainString());
        }
        options.passOn("top", "--top", command);
        options.passOn("tooBigThreshold", "--max-lines", command);
        options.passOn("printMargin", "--print-margin", command);
        options.passOn("mergeMargin", "--merge-margin", command);
        if (options.flag("mergeMethods", false)) command.add("--merge-methods");
        if (options.flag("skipAsm", false)) command.add("--skip-asm");
        if (options.flag("skipInterpreter", false)) command.add("--skip-interpreter");
        if (options.flag("skipVMStubs", false)) command.add("--skip-stubs");
        if (options.flag("intelSyntax", false)) command.add("--syntax=intel");
        if (!options.flag("drawIntraJumps", true)) command.add("--no-intra-jumps");
        if (options.flag("drawInterJumps", false)) command.add("--inter-jumps");
        String counts = options.text("showCounts", "").toLowerCase(Locale.ROOT);
        if (counts.equals("raw")) command.add("--figures=samples");
        if (counts.equals("norm")) command.add("--figures=per-op");
        command.addAll(Arrays.asList(more));
        return command;
    }

    @Override
    void beforeFirstFork(BenchmarkParams params) {
        RECORDING.setAsideEarlier(options, params);
    }

    /** Returns the line to print. */
    private String save(SavedFile file, Trial trial) throws IOException {
        Path path = file.pathFor(options, trial.result.getParams(), trial.fork);
        if (file == RECORDING) {
            String reading = tool.asTyped() + " report " + Tool.shellWord(path.toString());
            return file.copy(trial.output, path, reading + (usesWindow() ? " --window " + window : ""));
        }
        List<String> command = reportArguments(trial.output, "--output=" + path);
        if (file == LISTING)
            command.addAll(Arrays.asList("--method=*", "--max-lines=0", "--top=0"));
        else
            command.add(file == JSON ? "--format=json" : "--format=html");
        Outcome outcome = tool.run(command);
        return outcome.status == 0 ? file.savedIn(path) : outcome.output.trim();
    }

    @Override
    Collection<? extends Result> collect(Trial trial) throws IOException {
        StringBuilder text = new StringBuilder(trial.present(tool.run(reportArguments(trial.output)).output));
        for (SavedFile file : SAVED_FILES) {
            if (file.isWanted(options)) text.append(save(file, trial)).append(System.lineSeparator());
        }
        return text(text.toString());
    }
}
