package probes

import org.openjdk.jmh.annotations.{Benchmark, Scope, State}

@State(Scope.Thread)
class Mixing {
  private var seed = 1L

  @Benchmark
  def mix(): Long = {
    var round = 0
    while (round < 10000) {
      seed = seed * 37 + (seed >>> 9)
      round += 1
    }
    seed
  }
}
