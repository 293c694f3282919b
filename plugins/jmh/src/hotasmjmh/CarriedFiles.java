package hotasmjmh;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The installation of hotasm that the jar carries for this platform, as cmake/jar.cmake lists it. */
final class CarriedFiles {
    static final class Entry {
        final String path;
        final boolean isCode;
        /** A file has contents, and a link has a target. The other is null. */
        final byte[] contents;
        final String target;

        Entry(String path, boolean isCode, byte[] contents, String target) {
            this.path = path;
            this.isCode = isCode;
            this.contents = contents;
            this.target = target;
        }
    }

    /** A hash of all the entries. */
    final String key;
    final List<Entry> entries = new ArrayList<>();

    private CarriedFiles(String platform) throws IOException {
        List<String> lines = lines(platform + "/contents");
        key = lines.get(0);
        if (!key.matches("[0-9a-f]+")) throw new IOException("its list of files has no hash");
        for (String line : lines.subList(1, lines.size())) {
            String[] fields = line.split("\t");
            boolean isLink = fields[0].equals("link");
            if (fields.length != (isLink ? 3 : 2) || !fields[1].matches("\\w[\\w.+-]*(/\\w[\\w.+-]*)*"))
                throw new IOException("its list of files has the line \"" + line + "\"");
            entries.add(
                    isLink ? new Entry(fields[1], false, null, fields[2])
                           : new Entry(fields[1], fields[0].equals("code"), read(platform + "/" + fields[1]), null));
        }
    }

    static CarriedFiles load() throws SetupException {
        try {
            List<String> carried = lines("platforms");
            if (carried.contains(platform())) return new CarriedFiles(platform());
            throw new SetupException(String.format(
                    "this jar carries hotasm for %s, and this JVM is for %s. %s",
                    carried.get(0).isEmpty() ? "no platform" : String.join(" and ", carried), platform(),
                    platform().matches("(linux|macos|freebsd)-(x86_64|aarch64)")
                            ? "Use a jar that was built on this platform, or install hotasm and put it on PATH."
                            : "Use a 64-bit JVM for x86-64 or AArch64, on Linux, macOS or FreeBSD."));
        } catch (IOException e) {
            throw new SetupException(
                    "this jar is damaged or incomplete: " + e.getMessage() +
                    ". Fetch it again. A jar that merges it must keep all under hotasmjmh/ unchanged.");
        }
    }

    long size() {
        return entries.stream().mapToLong(entry -> entry.contents == null ? 0 : entry.contents.length).sum();
    }

    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replaceFirst("^mac.*", "macos");
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64").replace("arm64", "aarch64");
        return system.split(" ")[0] + "-" + processor;
    }

    private static List<String> lines(String name) throws IOException {
        return Arrays.asList(new String(read(name), StandardCharsets.UTF_8).trim().split("\n"));
    }

    private static byte[] read(String name) throws IOException {
        try (InputStream in = CarriedFiles.class.getResourceAsStream(name)) {
            if (in == null) throw new FileNotFoundException("it lacks hotasmjmh/" + name);
            return Streams.readAll(in);
        }
    }
}
