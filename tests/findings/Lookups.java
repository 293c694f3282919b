import java.util.Arrays;
import java.util.Random;

/** Looks up keys in a large table in no order, or sorted. */
public class Lookups {
    final int[] table = new int[1 << 24];
    final int[] keys = new Random(1).ints(1 << 22, 0, table.length).toArray();

    long find() {
        long sum = 0;
        for (int key : keys) sum += table[key]; // finding: scattered-access
        return sum;
    }

    // says: Lookups.table
    public static void main(String[] arguments) {
        Lookups lookups = new Lookups();
        if (Trial.isMended(arguments)) Arrays.sort(lookups.keys);
        Trial.run(arguments, lookups::find, lookups::find);
    }
}
