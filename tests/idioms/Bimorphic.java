import java.util.function.IntConsumer;

/** A virtual call with two receivers, which are inlined behind guards. */
class Bimorphic implements IntConsumer {
    interface Shape {
        int sides();
    }
    final Shape[] shapes = {() -> 3, () -> 4};

    static int with(Shape shape) {
        return shape.sides();
    }

    static int without(Shape shape) {
        return shape == null ? 3 : 4;
    }

    public void accept(int i) {
        with(shapes[i & 1]);
        without(i % 2 == 0 ? null : shapes[0]);
    }
}
