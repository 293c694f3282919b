/** Calls an interface on four classes, or on one. */
public class Shapes {
    interface Shape {
        int area();
    }

    static class Square implements Shape {
        int side = 3;
        public int area() {
            return side * side;
        }
    }

    static class Strip implements Shape {
        int length = 4;
        public int area() {
            return length * 3;
        }
    }

    static class Corner implements Shape {
        int size = 5;
        public int area() {
            return size + 7;
        }
    }

    static class Ring implements Shape {
        int radius = 6;
        public int area() {
            return radius ^ 5;
        }
    }

    static long total(Shape[] shapes) {
        int sum = 0;
        for (Shape shape : shapes) sum += shape.area(); // finding: megamorphic-call
        return sum;
    }

    // says: Square
    public static void main(String[] arguments) {
        Shape[] kinds = {new Square(), new Strip(), new Corner(), new Ring()}, shapes = new Shape[4096];
        java.util.Arrays.setAll(shapes, i -> kinds[Trial.isMended(arguments) ? 0 : i % 4]);
        Trial.run(arguments, () -> total(shapes), () -> total(shapes));
    }
}
