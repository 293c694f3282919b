package probes;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Keeps calls in the ways that a good benchmark does on purpose. */
@State(Scope.Thread)
public class KeptCalls {
    int x = 1;

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static int sink(int value) {
        return value + 1;
    }

    @Benchmark
    public void onPurpose(Blackhole blackhole) {
        for (int i = 0; i < 100; i++) blackhole.consume(sink(x + i));
    }
}
