import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads numbers straight from a file, or through a buffer. */
public class RecordReader {
    // held out
    static long total(DataInputStream in) {
        long sum = 0;
        try {
            for (int i = 0; i < 1000; i++) {
                sum += in.readInt(); // finding: system-calls
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return sum;
    }

    public static void main(String[] arguments) throws IOException {
        FileInputStream file = new FileInputStream("/dev/zero");
        DataInputStream plain = new DataInputStream(file), buffered =
                                                                   new DataInputStream(new BufferedInputStream(file));
        Trial.run(arguments, () -> total(plain), () -> total(buffered));
    }
}
