import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Maps a file anew for each job, or once. */
public class Remap {
    // record: -g
    static final int SIZE = 8 << 20;

    static ByteBuffer map(FileChannel file) {
        try {
            return file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static long stamp(ByteBuffer pages) {
        for (int at = 0; at < SIZE; at += 4096) {
            pages.put(at, (byte) 1); // finding: page-faults
        }
        return 0;
    }

    public static void main(String[] arguments) throws IOException {
        File path = File.createTempFile("remap", null);
        FileChannel file = new RandomAccessFile(path, "rw").getChannel();
        path.delete();
        ByteBuffer once = map(file);
        Trial.run(arguments, () -> stamp(map(file)), () -> stamp(once));
    }
}
