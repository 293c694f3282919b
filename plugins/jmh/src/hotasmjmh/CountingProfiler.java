package hotasmjmh;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;

/** What hotstat and hotnorm share: both run the fork under "hotasm stat". */
@SuppressWarnings("rawtypes")
public abstract class CountingProfiler extends ForkProfiler {
    private final String format;

    CountingProfiler(String name, String format) {
        super(name, name);
        this.format = format;
    }

    /** Null leaves the choice to hotasm. */
    abstract String defaultEvents();

    @Override
    final List<String> command(Path output) {
        List<String> command = new ArrayList<>(Arrays.asList("stat", "--format=" + format, "--output=" + output));
        String events = options.text("events", defaultEvents());
        if (events != null) command.add("--events=" + events);
        return command;
    }

    @Override
    final List<String> windowArguments() {
        return Collections.singletonList("--window=" + window);
    }

    static String read(Path output) throws IOException {
        return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
    }

    static void addCycleRatios(List<Result> results, double instructionsPerCycle, String ipcLabel, String cpiLabel) {
        if (!(instructionsPerCycle > 0)) return;
        results.add(new ScalarResult(ipcLabel, instructionsPerCycle, "insns/clk", AggregationPolicy.AVG));
        results.add(new ScalarResult(cpiLabel, 1 / instructionsPerCycle, "clks/insn", AggregationPolicy.AVG));
    }
}
