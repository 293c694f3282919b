package hotasmjmh;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.ScalarResult;

/** Estimates the instructions, loads, stores and branches of an operation, from a sparse recording of the fork. */
final class WorkEstimate {
    private static final Pattern WORK = Pattern.compile("\"work_per_op\": *\\{([^}]*)}");
    private static final Pattern FIGURE = Pattern.compile("\"(\\w+)\": *([\\d.e+-]+)");
    private static final Pattern REASON = Pattern.compile("\"code\": *\"look-ahead\"[^}]*?\"message\": *\"([^\"]*)");

    private final Tool tool;
    private final String window;
    private final Path recording;
    private final Outcome trial;

    WorkEstimate(Tool tool, String window, Path recording) throws IOException {
        this.tool = tool;
        this.window = window;
        this.recording = recording;
        List<String> command = arguments();
        command.addAll(Arrays.asList(tool.path, "--version"));
        trial = tool.run(command);
    }

    /** The agent would add its own work to the fork's counts. */
    private List<String> arguments() {
        return new ArrayList<>(Arrays.asList("record", "--no-agent", "--frequency=249", "--output=" + recording, "--"));
    }

    /** Where nothing can be recorded, this is empty, and the fork is only counted. */
    List<String> wrapper() throws IOException {
        if (trial.status != 0) return Collections.emptyList();
        Files.deleteIfExists(recording);
        List<String> command = arguments();
        command.add(0, tool.path);
        return command;
    }

    List<ScalarResult> collect() throws IOException {
        Outcome report = trial.status != 0
                                 ? trial
                                 : tool.run(Arrays.asList("report", recording.toString(), "--window=" + window,
                                                          "--format=json", "--skip-asm", "--top=1"));
        List<ScalarResult> results = new ArrayList<>();
        Matcher work = WORK.matcher(report.output), reason = REASON.matcher(report.output);
        if (report.status == 0 && work.find()) {
            for (Matcher figure = FIGURE.matcher(work.group(1)); figure.find();)
                results.add(new ScalarResult(figure.group(1) + ":estimate", Double.parseDouble(figure.group(2)), "#/op",
                                             AggregationPolicy.AVG));
        } else {
            String why = report.status != 0 ? report.output.trim()
                         : reason.find()
                                 ? reason.group(1)
                                 : "Look-ahead made too few walks to estimate instructions. Measure for longer.";
            System.err.printf("%nhotnorm: %s%n", why);
        }
        return results;
    }
}
