import java.util.function.IntConsumer;

/** A store into an array of references: a type check, and barriers. */
class ArrayStore implements IntConsumer {
    final Object[] references = new String[16];
    final int[] numbers = new int[16];

    static void with(Object[] array, int i, Object value) {
        array[i] = value;
    }

    static void without(int[] array, int i, int value) {
        array[i] = value;
    }

    public void accept(int i) {
        with(references, i & 15, "text");
        without(numbers, i & 15, i);
    }
}
