import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Writes a file byte by byte, or through a buffer. */
public class Bytewise {
    // seconds: 0.8
    // record: -F 3000
    static long print(OutputStream out) {
        try {
            for (int i = 0; i < 1000; i++) {
                out.write(i); // finding: system-calls
            }
            return 0;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void main(String[] arguments) throws IOException {
        OutputStream plain = new FileOutputStream("/dev/null"), buffered = new BufferedOutputStream(plain);
        Trial.run(arguments, () -> print(plain), () -> print(buffered));
    }
}
