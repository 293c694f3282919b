package hotasmjmh;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.ProfilerException;

/** One of perfasm's triples of options: NAME, NAMETo and NAMEToFile. Any of them asks for the file. */
final class SavedFile {
    private static final int NAME_LIMIT = 200;

    private final String option;
    private final String description;
    private final String extension;

    SavedFile(String option, String description, String extension) {
        this.option = option;
        this.description = description;
        this.extension = extension;
    }

    void declare(Options options) {
        options.accept(option, Options.Type.BOOLEAN, "Keep " + description + ". Default: false.");
        options.accept(option + "To", Options.Type.PATH,
                       "The folder for it, where each benchmark gets its own file. Default: the current one.");
        options.accept(option + "ToFile", Options.Type.PATH, "The file for it.");
    }

    boolean isWanted(Options options) {
        return options.flag(option, options.has(option + "To") || options.has(option + "ToFile"));
    }

    private Path folder(Options options) {
        String file = options.text(option + "ToFile", null);
        return file != null ? Paths.get(file).toAbsolutePath().getParent()
                            : Paths.get(options.text(option + "To", "")).toAbsolutePath();
    }

    /** A folder that cannot be written should not come to light only after the benchmark. */
    void check(Options options) throws ProfilerException {
        if (!isWanted(options)) return;
        Path folder = folder(options);
        if (folder != null) folder.toFile().mkdirs();
        if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw options.failure(option + " cannot write to " + folder + "; choose another place");
        }
    }

    Path pathFor(Options options, BenchmarkParams params, int forkNumber) {
        String fork = params.getForks() > 1 ? "-fork" + forkNumber : "";
        if (options.has(option + "ToFile")) {
            String name = Paths.get(options.text(option + "ToFile", null)).getFileName().toString();
            int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
            return folder(options).resolve(name.substring(0, dot) + fork + name.substring(dot));
        }
        // Parameters may hold anything. A hash keeps apart the names that had to be changed.
        String id = params.id();
        String name = id.replaceAll("[^\\w.,=+-]", "_");
        if (!name.equals(id) || name.length() > NAME_LIMIT) {
            name = name.substring(0, Math.min(name.length(), NAME_LIMIT)) + '-' + Integer.toHexString(id.hashCode());
        }
        return folder(options).resolve(name + fork + extension);
    }

    private static Path setAsideAs(Path path) {
        return path.resolveSibling(path.getFileName() + ".stale");
    }

    /** A fork that fails saves nothing, and the file of an earlier run must not be taken for its own. */
    void setAsideEarlier(Options options, BenchmarkParams params) {
        for (int fork = 1; isWanted(options) && fork <= params.getForks(); fork++) {
            Path path = pathFor(options, params, fork);
            if (Files.isRegularFile(path)) path.toFile().renameTo(setAsideAs(path).toFile());
        }
    }

    String savedIn(Path path) {
        return "Saved " + path;
    }

    /** Returns the line to print. */
    String copy(Path from, Path to, String readingCommand) {
        try {
            Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
            Files.deleteIfExists(setAsideAs(to));
            return savedIn(to) + System.lineSeparator() + "Read it with: " + readingCommand;
        } catch (IOException e) {
            return "Cannot save " + to + ": " + e;
        }
    }
}
