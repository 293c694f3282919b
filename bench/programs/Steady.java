package bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A chain of multiplications, which neither caches nor a neighbour on the core disturb much. */
@State(Scope.Thread)
public class Steady {
    long state = 1;

    /** Leaves the time at which the fork began to exit in the file "ended". */
    @Setup
    public void noteTheEnd() {
        Path file = Path.of("ended");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                Files.writeString(file, Long.toString(System.nanoTime()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
    }

    @Benchmark
    public long mix() {
        long x = state;
        for (int i = 0; i < 1000; i++) x = (x ^ x >>> 7) * 0x9E3779B1L + i;
        return state = x;
    }
}
