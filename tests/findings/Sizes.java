import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedList;

/** Asks collections of four classes for their sizes, or of one. */
public class Sizes { // held out
    static long total(Collection<?>[] all) {
        long sum = 0;
        for (Collection<?> each : all) sum += each.size(); // finding: megamorphic-call
        return sum;
    }

    public static void main(String[] arguments) {
        Collection<?>[] kinds = {new ArrayList<>(), new LinkedList<>(), new HashSet<>(), new ArrayDeque<>()};
        Collection<?>[] all = new Collection<?>[ 50_000 ];
        java.util.Random random = new java.util.Random(1);
        java.util.Arrays.setAll(all, i -> kinds[Trial.isMended(arguments) ? 0 : random.nextInt(4)]);
        Trial.run(arguments, () -> total(all), () -> total(all));
    }
}
