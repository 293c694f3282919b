package hotasmjmh;

import hotasmjmh.Options.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.BenchmarkResultMetaData;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;

/** -prof hotnorm: event counts per operation as secondary results, like -prof perfnorm. */
@SuppressWarnings("rawtypes")
public class NormProfiler extends CountingProfiler {
    private boolean hasProbed;
    private WorkEstimate estimate;

    protected NormProfiler() {
        super("hotnorm", "csv");
    }

    @Override
    public String getDescription() {
        return "Event counts per operation, as secondary results";
    }

    @Override
    void declareOptions() {
        options.accept("events", Type.EVENTS,
                       "What to count. Default: those of the common ones that this machine has.");
        options.accept("lookAhead", Type.BOOLEAN,
                       "Where instructions cannot be counted, estimate them by look-ahead. Default: true.");
        options.tolerate("interval", Type.COUNT, "counters are read at the iterations' marks.");
        options.tolerate("filter", Type.BOOLEAN, "there are no intervals to filter.");
        options.tolerate("useDefaultStat", Type.BOOLEAN, "the default events are hotasm's own.");
    }

    @Override
    String defaultEvents() {
        return "task-clock,page-faults,context-switches,cycles,instructions,branches,branch-misses,L1-dcache-loads,"
                +
                "L1-dcache-load-misses,L1-dcache-stores,L1-icache-load-misses,LLC-loads,LLC-load-misses,dTLB-load-misses,"
                + "iTLB-load-misses,stalled-cycles-frontend,stalled-cycles-backend";
    }

    private boolean countsInstructions() throws IOException {
        // An image that has only a JRE has no other program to count.
        Path counts = temporaryFile("probe");
        Outcome outcome = tool.run(Arrays.asList("stat", "--format=csv", "--output=" + counts,
                                                 "--events=instructions,task-clock", "--", tool.path, "--version"));
        return outcome.status == 0 && !rows(read(counts)).get(0).getOrDefault("count", "").isEmpty();
    }

    @Override
    List<String> wrapper() {
        boolean asksForInstructions =
                Arrays.asList(options.text("events", defaultEvents()).split(",")).contains("instructions");
        if (!options.flag("lookAhead", true) || !usesWindow() || !asksForInstructions) return super.wrapper();
        try {
            if (!hasProbed && !countsInstructions())
                estimate = new WorkEstimate(tool, window, temporaryFile("recording"));
            hasProbed = true;
            return estimate == null ? super.wrapper() : estimate.wrapper();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** hotasm writes no line break inside a field. */
    private static List<String> fields(String line) {
        List<String> fields = new ArrayList<>();
        for (String field : line.split(",(?=([^\"]*\"[^\"]*\")*[^\"]*$)", -1)) {
            boolean isQuoted = field.startsWith("\"");
            String text = isQuoted ? field.substring(1, field.length() - 1).replace("\"\"", "\"") : field;
            // hotasm puts an apostrophe before text that a spreadsheet would convert.
            fields.add(text.startsWith("'") ? text.substring(1) : text);
        }
        return fields;
    }

    private static List<Map<String, String>> rows(String csv) {
        String[] lines = csv.split("\n");
        List<String> columns = fields(lines[0]);
        List<Map<String, String>> rows = new ArrayList<>();
        for (int i = 1; i < lines.length; i++) {
            List<String> values = fields(lines[i]);
            rows.add(new HashMap<>());
            for (int j = 0; j < values.size(); j++) rows.get(i - 1).put(columns.get(j), values.get(j));
        }
        return rows;
    }

    /**
     * With delay or length, no mark counts the operations, so the measurement's mean rate has to do. NaN if not known.
     */
    private double perOperation(Map<String, String> row, BenchmarkResultMetaData measured) {
        if (!row.get("per_op").isEmpty()) return Double.parseDouble(row.get("per_op"));
        if (row.get("count").isEmpty() || measured == null || (usesWindow() && options.number("length") < 0))
            return Double.NaN;
        double nanoseconds = TimeUnit.MILLISECONDS.toNanos(measured.getStopTime() - measured.getMeasurementTime());
        return Double.parseDouble(row.get("count")) / Double.parseDouble(row.get("duration")) * nanoseconds /
                measured.getMeasurementOps();
    }

    @Override
    Collection<? extends Result> collect(Trial trial) throws IOException {
        List<Result> results = new ArrayList<>();
        Map<String, Double> figures = new HashMap<>();
        Map<String, String> namesByReason = new LinkedHashMap<>();
        for (Map<String, String> row : rows(read(trial.output))) {
            String event = row.get("name");
            double figure = perOperation(row, trial.result.getMetadata());
            if (!Double.isFinite(figure)) {
                String reason =
                        row.get("reason").isEmpty() ? "the count of operations is not known" : row.get("reason");
                namesByReason.merge(reason, event, (earlier, later) -> earlier + ", " + later);
            } else if (figures.put(event, figure) == null) {
                results.add(new ScalarResult(event, figure, row.get("unit").isEmpty() ? "#/op" : "ns/op",
                                             AggregationPolicy.AVG));
            }
        }
        for (String modifiers : new String[] {"", ":u", ":k"}) {
            if (figures.getOrDefault("cycles" + modifiers, 0.0) > 0 &&
                figures.containsKey("instructions" + modifiers)) {
                addCycleRatios(results, figures.get("instructions" + modifiers) / figures.get("cycles" + modifiers),
                               "IPC" + modifiers, "CPI" + modifiers);
            }
        }
        if (estimate != null) results.addAll(estimate.collect());
        // Not a result, which would put a row of NaN into JMH's tables.
        if (trial.fork == 1)
            namesByReason.forEach(
                    (reason, events) -> System.err.println("hotnorm: no figure for " + events + ": " + reason));
        return results;
    }
}
