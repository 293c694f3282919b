import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Maps a private copy of a file for each job, or keeps one copy. */
public class Snapshots {
    // held out
    // record: -g
    // flags: -Xmn2m
    static final int SIZE = 1 << 20;
    static byte[] litter;

    static ByteBuffer copy(FileChannel file) {
        try {
            litter = new byte[1 << 15]; // Only a collection unmaps the earlier copies.
            return file.map(FileChannel.MapMode.PRIVATE, 0, SIZE);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static long edit(ByteBuffer copy) {
        for (int at = 0; at < SIZE; at += 512) {
            copy.putInt(at, at); // finding: page-faults
        }
        return 0;
    }

    public static void main(String[] arguments) throws IOException {
        File path = File.createTempFile("snapshots", null);
        RandomAccessFile file = new RandomAccessFile(path, "rw");
        path.delete();
        file.setLength(SIZE);
        ByteBuffer kept = copy(file.getChannel());
        Trial.run(arguments, () -> edit(copy(file.getChannel())), () -> edit(kept));
    }
}
