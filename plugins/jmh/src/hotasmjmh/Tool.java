package hotasmjmh;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.ProfilerException;

/** The hotasm executable. */
final class Tool {
    /** The value of binary= that passes over any installed hotasm. */
    private static final String CARRIED = "carried";
    private static final Pattern ADVISED_COMMAND =
            Pattern.compile("(?<![\\w/.-])hotasm\\s+(?=(run|record|report|diff|stat|trace|import|doctor|hsdis)\\b)");
    /** All sections of a report but its notes quote the program. */
    private static final Pattern START_OF_SECTION = Pattern.compile("(?m)(?=^\\.{4}\\[)");
    private static final Pattern QUOTES_THE_PROGRAM = Pattern.compile("\\.{4}\\[(?!Notes])");

    final String path;

    private Tool(File file) {
        path = file.getAbsolutePath();
    }

    /** By the option, else beside this jar, else on PATH, else the one that this jar carries. */
    static Tool find(Options options) throws ProfilerException {
        String chosen = options.text("binary", null);
        if (chosen != null && !chosen.equals(CARRIED)) {
            File file = firstExecutable(Collections.singletonList(new File(chosen)));
            if (file == null) throw options.failure("binary=" + chosen + " is not an executable file");
            return new Tool(file);
        }
        List<File> candidates = new ArrayList<>();
        addBesideJar(candidates);
        candidates.addAll(candidatesOnPath());
        File installed = chosen == null ? firstExecutable(candidates) : null;
        try {
            return new Tool(installed != null ? installed : Installation.obtain().program().toFile());
        } catch (SetupException e) {
            throw new ProfilerException("hotasm: " + e.getMessage());
        }
    }

    private static File firstExecutable(List<File> candidates) {
        return candidates.stream().filter(file -> file.isFile() && file.canExecute()).findFirst().orElse(null);
    }

    private static List<File> candidatesOnPath() {
        List<File> candidates = new ArrayList<>();
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
            if (!folder.isEmpty()) candidates.add(new File(folder, "hotasm"));
        }
        return candidates;
    }

    static String shellWord(String word) {
        return word.matches("[\\w/.,=+:@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Returns what a user types in a shell to run this executable. */
    String asTyped() {
        try {
            File own = new File(path).getCanonicalFile(), onPath = firstExecutable(candidatesOnPath());
            return onPath != null && onPath.getCanonicalFile().equals(own) ? "hotasm" : shellWord(own.getPath());
        } catch (IOException e) {
            return shellWord(path);
        }
    }

    /** hotasm's advice calls it "hotasm", which is no command for someone who has only the jar. */
    private String withRunnableAdvice(String text) {
        String command = Matcher.quoteReplacement(asTyped()) + " ";
        StringBuilder result = new StringBuilder();
        for (String part : START_OF_SECTION.split(text)) {
            boolean isQuoted = QUOTES_THE_PROGRAM.matcher(part).lookingAt();
            result.append(isQuoted ? part : ADVISED_COMMAND.matcher(part).replaceAll(command));
        }
        return result.toString();
    }

    private static void addBesideJar(List<File> candidates) {
        CodeSource source = Tool.class.getProtectionDomain().getCodeSource();
        try {
            File jar = source == null ? null : new File(source.getLocation().toURI()).getCanonicalFile();
            if (jar == null || jar.getParent() == null) return;
            // The jar may lie in a folder such as /tmp, where anybody can leave a program.
            List<String> trusted = Arrays.asList(ownerOf(jar), "root", System.getProperty("user.name"));
            for (String name : new String[] {"hotasm", "../../bin/hotasm"}) {
                File file = new File(jar.getParent(), name);
                if (file.isFile() && trusted.contains(ownerOf(file))) candidates.add(file);
            }
        } catch (URISyntaxException | IllegalArgumentException | IOException notInAFile) {
            // PATH is still to be searched.
        }
    }

    private static String ownerOf(File file) throws IOException {
        return Files.getOwner(file.toPath(), LinkOption.NOFOLLOW_LINKS).getName();
    }

    Outcome run(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(arguments);
        command.add(0, path);
        ProcessBuilder builder = new ProcessBuilder(command);
        // What we return is printed by this JVM, so it is this JVM's encoding that decides about arrows.
        String encoding = System.getProperty("stdout.encoding", System.getProperty("file.encoding", ""));
        if (!encoding.equalsIgnoreCase("UTF-8")) builder.environment().put("LC_ALL", "C");
        Outcome outcome = Outcome.of(builder);
        return new Outcome(outcome.status, withRunnableAdvice(outcome.output));
    }
}
