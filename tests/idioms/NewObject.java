import java.util.function.IntConsumer;

/** An object that escapes, and one that does not. */
class NewObject implements IntConsumer {
    static final class Point {
        int x;
        Point(int x) {
            this.x = x;
        }
    }

    static Point with(int i) {
        return new Point(i);
    }

    static int without(int i) {
        return new Point(i).x;
    }

    public void accept(int i) {
        with(i);
        without(i);
    }
}
