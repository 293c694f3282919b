package hotasmjmh;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.Result;

/** -prof hotstat: event counts as text, like -prof perf. */
@SuppressWarnings("rawtypes")
public class StatProfiler extends CountingProfiler {
    private static final Pattern IPC = Pattern.compile("([\\d.]+)\\s+instructions\\s+per\\s+cycle");

    protected StatProfiler() {
        super("hotstat", "text");
    }

    @Override
    public String getDescription() {
        return "Event counts of the measurement iterations";
    }

    @Override
    void declareOptions() {
        options.accept("events", Options.Type.EVENTS,
                       "What to count. Default: the usual eight, from task-clock to branch-misses.");
    }

    @Override
    String defaultEvents() {
        return null;
    }

    @Override
    Collection<? extends Result> collect(Trial trial) throws IOException {
        String counts = read(trial.output);
        List<Result> results = text(trial.present(counts));
        Matcher ipc = IPC.matcher(counts);
        if (ipc.find()) addCycleRatios(results, Double.parseDouble(ipc.group(1)), "ipc", "cpi");
        return results;
    }
}
