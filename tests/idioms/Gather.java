import java.util.function.IntConsumer;

/** Range checks that stay inside a loop. */
class Gather implements IntConsumer {
    final int[] values = new int[16], places = new int[16];

    static int with(int[] values, int[] places) {
        int sum = 0;
        for (int i = 0; i < places.length; i++) {
            sum += values[places[i]];
        }
        return sum;
    }

    public void accept(int i) {
        with(values, places);
    }
}
