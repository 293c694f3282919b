package probes

import org.openjdk.jmh.annotations.Benchmark
import org.openjdk.jmh.annotations.Scope
import org.openjdk.jmh.annotations.State

@State(Scope.Thread)
open class Mixing {
    private var seed = 1L

    @Benchmark
    fun mix(): Long {
        repeat(10_000) { seed = seed * 37 + (seed ushr 9) }
        return seed
    }
}
