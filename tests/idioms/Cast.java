import java.util.function.IntConsumer;

/** A cast to a final class. */
class Cast implements IntConsumer {
    static final class Box { int value; }
    final Box box = new Box();

    static int with(Object box) {
        return ((Box) box).value;
    }

    static int without(Box box) {
        return box.value;
    }

    public void accept(int i) {
        with(box);
        without(box);
    }
}
