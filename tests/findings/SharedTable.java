import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Four threads look up one synchronized map, or a concurrent one. */
public class SharedTable {
    // held out
    // record: -g
    static long look(Map<Integer, Integer> table) {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += table.get(i & 63); // finding: lock-contention
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Map<Integer, Integer> table = Trial.isMended(arguments) ? new ConcurrentHashMap<>() : new Hashtable<>();
        for (int i = 0; i < 64; i++) {
            table.put(i, i);
        }
        for (int i = 0; i < 3; i++) {
            Trial.beside(() -> look(table));
        }
        Trial.run(arguments, () -> look(table), () -> look(table));
    }
}
