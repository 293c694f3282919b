package probes;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Benchmarks whose right profile is known. */
public class Probes {
    @State(Scope.Thread)
    public static class Phase {
        @Param("a/b") String label;
        boolean isWarmUp;

        @Setup(Level.Trial)
        public void slowly() throws InterruptedException {
            Thread.sleep(Integer.getInteger("setup.millis", 0));
        }

        @Setup(Level.Iteration)
        public void look(IterationParams iteration) {
            isWarmUp = iteration.getType() == IterationType.WARMUP;
        }
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long onlyInWarmUp(long x) {
        for (int i = 0; i < 10_000; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long measured(long x) {
        for (int i = 0; i < 10_000; i++) x = x * 37 + (x >>> 9);
        return x;
    }

    @Benchmark
    public long phases(Phase phase) {
        return phase.isWarmUp ? onlyInWarmUp(1) : measured(1);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long mixed(long x) {
        for (int i = 0; i < 100; i++) x = x * 37 + (x >>> 9);
        return x;
    }

    /** Even the shortest walk of look-ahead sees many of these operations. */
    @Benchmark
    public long hundredTurns() {
        return mixed(1);
    }

    @State(Scope.Benchmark)
    public static class Shared {
        final AtomicLong count = new AtomicLong();
    }

    /** Its one store steps a counter, which is no thread's own. */
    @Benchmark
    public long shared(Shared shared) {
        return shared.count.incrementAndGet();
    }

    /** The first write to each page of a private mapping is one fault. */
    @State(Scope.Thread)
    public static class Pages {
        static final int SIZE = 64 << 20;
        RandomAccessFile backing;
        MappedByteBuffer memory;
        int next;

        @Setup
        public void map() throws IOException {
            File file = File.createTempFile("pages", null);
            backing = new RandomAccessFile(file, "rw");
            file.delete();
            backing.setLength(SIZE);
            memory = backing.getChannel().map(FileChannel.MapMode.PRIVATE, 0, SIZE);
        }

        /** Truncating the file frees the private copies of its pages too, so each page faults again. */
        void discard() throws IOException {
            backing.setLength(0);
            backing.setLength(SIZE);
            next = 0;
        }
    }

    @Benchmark
    public long fault(Pages pages) throws IOException {
        if (pages.next == Pages.SIZE) pages.discard();
        pages.memory.put(pages.next, (byte) 1);
        pages.next += 4096;
        return measured(pages.next) + measured(1);
    }
}
