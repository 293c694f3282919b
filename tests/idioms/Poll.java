import java.util.function.IntConsumer;

/** A loop that is not counted, so that it polls on every turn. */
class Poll implements IntConsumer {
    Poll next;

    static int with(long seed) {
        int steps = 0;
        for (; seed != 0; seed >>>= 3) {
            steps++;
        }
        return steps;
    }

    public void accept(int i) {
        with(i);
    }
}
