package example;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The same sum in two orders. The profile puts the difference on one load. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class MatrixWalk {
    static final int SIZE = 2048;

    final int[][] matrix = new int[SIZE][SIZE];

    @Benchmark
    public long rowFirst() {
        long sum = 0;
        for (int row = 0; row < SIZE; row++)
            for (int column = 0; column < SIZE; column++) sum += matrix[row][column];
        return sum;
    }

    @Benchmark
    public long columnFirst() {
        long sum = 0;
        for (int column = 0; column < SIZE; column++)
            for (int row = 0; row < SIZE; row++) sum += matrix[row][column];
        return sum;
    }
}
