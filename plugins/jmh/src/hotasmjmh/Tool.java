package hotasmjmh;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.profile.ProfilerException;

/** The hotasm executable. */
final class Tool {
    static final class Outcome {
        final int status;
        final String output;

        Outcome(int status, String output) {
            this.status = status;
            this.output = output;
        }
    }

    final String path;

    private Tool(File file) {
        path = file.getAbsolutePath();
    }

    /** By the option, else beside this jar, else on PATH. */
    static Tool find(Options options) throws ProfilerException {
        List<File> candidates = new ArrayList<>();
        if (options.has("binary")) {
            candidates.add(new File(options.text("binary", null)));
        } else {
            addBesideJar(candidates);
            for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
                if (!folder.isEmpty()) candidates.add(new File(folder, "hotasm"));
            }
        }
        for (File candidate : candidates) {
            if (candidate.isFile() && candidate.canExecute()) return new Tool(candidate);
        }
        throw options.failure(
                options.has("binary")
                        ? "binary=" + options.text("binary", null) + " is not an executable file"
                        : "cannot find the hotasm executable beside this jar or on PATH; add its folder to PATH, or give binary=<path>");
    }

    private static void addBesideJar(List<File> candidates) {
        CodeSource source = Tool.class.getProtectionDomain().getCodeSource();
        try {
            File folder =
                    source == null ? null : new File(source.getLocation().toURI()).getCanonicalFile().getParentFile();
            if (folder == null) return;
            candidates.add(new File(folder, "hotasm"));
            candidates.add(new File(folder, "../../bin/hotasm"));
        } catch (URISyntaxException | IllegalArgumentException | IOException notInAFile) {
            // PATH is still to be searched.
        }
    }

    /** The output has standard error too. */
    Outcome run(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(arguments);
        command.add(0, path);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        // What we return is printed by this JVM, so it is this JVM's encoding that decides about arrows.
        String encoding = System.getProperty("stdout.encoding", System.getProperty("file.encoding", ""));
        if (!encoding.equalsIgnoreCase("UTF-8")) builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        process.getOutputStream().close();
        try (InputStream in = process.getInputStream()) {
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            byte[] chunk = new byte[8192];
            for (int size; (size = in.read(chunk)) >= 0;) output.write(chunk, 0, size);
            return new Outcome(process.waitFor(), new String(output.toByteArray(), StandardCharsets.UTF_8));
        } catch (InterruptedException e) {
            process.destroy();
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for hotasm", e);
        }
    }
}
