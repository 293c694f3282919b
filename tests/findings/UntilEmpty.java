import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** Reads an iterator until it throws, or while it has more. */
public class UntilEmpty {
    // held out
    static final List<Integer> ROW = Arrays.asList(1, 2, 3, 4);

    static long slow() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            try {
                for (Iterator<Integer> cells = ROW.iterator();;) {
                    sum += cells.next(); // finding: exceptions
                }
            } catch (NoSuchElementException end) {
                sum++;
            }
        }
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            for (int cell : ROW) {
                sum += cell;
            }
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, UntilEmpty::slow, UntilEmpty::mended);
    }
}
