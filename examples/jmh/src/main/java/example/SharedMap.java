package example;

import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jctools.maps.NonBlockingHashMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Group;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** One thread reads a lock-free map while another writes to it. */
@State(Scope.Group)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class SharedMap {
    final String[] keys = new String[1 << 16];
    final Map<String, String> map = new NonBlockingHashMap<>();

    @Setup
    public void fill() {
        for (int i = 0; i < keys.length; i++) {
            keys[i] = "key " + i;
            map.put(keys[i], keys[i]);
        }
    }

    String anyKey() {
        return keys[ThreadLocalRandom.current().nextInt(keys.length)];
    }

    @Benchmark
    @Group("mixed")
    public String get() {
        return map.get(anyKey());
    }

    @Benchmark
    @Group("mixed")
    public String put() {
        return map.put(anyKey(), anyKey());
    }
}
