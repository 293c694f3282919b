package probes;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Throws in the iteration of this number, counted from 1 and with the warm-up. */
@State(Scope.Thread)
public class Failing {
    @Param("0") int failsIn;
    int iteration;

    @Setup(Level.Iteration)
    public void count() {
        iteration++;
    }

    @Benchmark
    public void throwing() {
        Blackhole.consumeCPU(100000);
        if (iteration == failsIn) throw new IllegalStateException();
    }
}
