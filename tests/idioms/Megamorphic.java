import java.util.function.IntConsumer;

/** An interface call with too many receivers to inline. */
class Megamorphic implements IntConsumer {
    interface Shape {
        int sides();
    }
    final Shape[] shapes = {() -> 3, () -> 4, () -> 5, () -> 6};

    static int with(Shape shape) {
        return shape.sides() + 1;
    }

    public void accept(int i) {
        with(shapes[i & 3]);
    }
}
