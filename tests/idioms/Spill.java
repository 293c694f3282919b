import java.util.function.IntConsumer;

/** Values that live across a call, and a call that nothing outlives. */
class Spill implements IntConsumer {
    static int callee(int i) {
        return i;
    }

    static int with(int a, int b, int c) {
        return callee(a) * a * b * c;
    }

    static int without(int a, int b, int c) {
        return callee(a * b * c);
    }

    public void accept(int i) {
        with(i, i, i);
        without(i, i, i);
    }
}
