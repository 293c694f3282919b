package hotasmjmh;

import java.nio.file.Path;
import org.openjdk.jmh.results.BenchmarkResult;

/** One measured fork, after it has ended. */
final class Trial {
    final BenchmarkResult result;
    /** From 1, not counting warm-up forks. */
    final int fork;
    final Path output;

    Trial(BenchmarkResult result, int fork, Path output) {
        this.result = result;
        this.fork = fork;
        this.output = output;
    }

    boolean isOneOfSeveral() {
        return result.getParams().getForks() > 1;
    }

    /** JMH prints all forks' texts one after another. A fork's command line, which hotasm starts with, says nothing. */
    String present(String text) {
        String heading = isOneOfSeveral() ? String.format("Fork %d of %d%n", fork, result.getParams().getForks()) : "";
        return heading + text.replaceFirst("\\A(Profile|Counts) of .*\n", "");
    }
}
