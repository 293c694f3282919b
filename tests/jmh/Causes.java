package causes;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Benchmarks whose line records mislead. The line of each one's cause ends with its name. */
public class Causes {
    @State(Scope.Thread)
    public static class Noise {
        final byte[] bytes = new byte[500_000];

        public Noise() {
            new Random(1).nextBytes(bytes);
        }
    }

    @State(Scope.Thread)
    public static class Grid {
        final int[][] cells = new int[2500][2500];
    }

    @State(Scope.Thread)
    public static class Squares {
        Map<Integer, Integer> map = new TreeMap<>();
        int count = 300;

        public Squares() {
            for (int i = 0; i < count; i++) map.put(i, i * i);
        }
    }

    @Benchmark
    public void signs(Noise noise, Blackhole negative, Blackhole positive) {
        for (byte value : noise.bytes) {
            if (value < 0) // signs
                negative.consume(value);
            else
                positive.consume(value);
        }
    }

    @Benchmark
    public void columns(Grid grid, Blackhole blackhole) {
        for (int column = 0; column < grid.cells.length; column++) {
            for (int[] row : grid.cells) {
                blackhole.consume(row[column]); // columns
            }
        }
    }

    @Benchmark
    public void tree(Squares squares, Blackhole blackhole) {
        for (int i = 0; i < squares.count; i++) {
            blackhole.consume(squares.map.get(i)); // tree
        }
    }
}
