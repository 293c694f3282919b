package hotasmjmh;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;

/** How a command ended, and what it wrote to standard output and standard error. */
final class Outcome {
    final int status;
    final String output;

    Outcome(int status, String output) {
        this.status = status;
        this.output = output;
    }

    /** Runs the command, with no input. */
    static Outcome of(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        process.getOutputStream().close();
        try (InputStream in = process.getInputStream()) {
            String output = new String(Streams.readAll(in), StandardCharsets.UTF_8);
            return new Outcome(process.waitFor(), output);
        } catch (InterruptedException e) {
            process.destroy();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for hotasm");
        }
    }
}
