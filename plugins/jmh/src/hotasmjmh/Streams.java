package hotasmjmh;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** What Java 8 lacks for reading. */
final class Streams {
    private Streams() {
    }

    static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        byte[] chunk = new byte[65536];
        for (int size; (size = in.read(chunk)) >= 0;) output.write(chunk, 0, size);
        return output.toByteArray();
    }

    /** Returns a file of /proc/self with one character for each byte, or null on a system that has none. */
    static String aboutThisProcess(String name) {
        try (InputStream in = new FileInputStream("/proc/self/" + name)) {
            return new String(readAll(in), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return null;
        }
    }

    /** Returns the words of a line of /proc/self/status, or null. */
    static String[] statusOfThisProcess(String field) {
        String status = aboutThisProcess("status");
        for (String line : status == null ? new String[0] : status.split("\n")) {
            if (line.startsWith(field + ":")) return line.substring(field.length() + 1).trim().split("\\s+");
        }
        return null;
    }
}
