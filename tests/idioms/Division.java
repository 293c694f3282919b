import java.util.function.IntConsumer;

/** Division by a variable, and by a constant, which becomes a multiplication. */
class Division implements IntConsumer {

    static long with(int a, long b) {
        return 1000 / a + 1000 % b;
    }

    static long without(int a, long b) {
        return a / 1000 + b % 1000;
    }

    public void accept(int i) {
        with(i + 1, i + 1);
        without(i, i);
    }
}
