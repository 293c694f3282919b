package probes;

import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Uses the same CPU time however long it parks. */
@State(Scope.Thread)
public class Parking {
    @Param("0") long nanoseconds;

    @Benchmark
    public void workAndPark() {
        Blackhole.consumeCPU(2_000_000);
        if (nanoseconds > 0) {
            LockSupport.parkNanos(nanoseconds);
        }
    }
}
