import java.util.Arrays;
import java.util.Random;

/** Filters prices that come in no order, or sorted. */
public class Filter {
    static long taxes;

    static long total(int[] prices, int limit) {
        long sum = 0;
        for (int price : prices) {
            if (price < limit) { // finding: unpredictable-branch
                sum += price;
                taxes += price >> 3;
            }
        }
        return sum;
    }

    public static void main(String[] arguments) {
        int[] prices = new Random(1).ints(200_000, 0, 1000).toArray();
        if (Trial.isMended(arguments)) Arrays.sort(prices);
        Trial.run(arguments, () -> total(prices, 500), () -> total(prices, 500));
    }
}
