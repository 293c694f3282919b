import java.util.function.IntConsumer;

/** The length of an array, beside a field at the same offset. */
class ArrayLength implements IntConsumer {
    int first;
    final int[] array = new int[8];

    static int with(int[] array) {
        return array.length;
    }

    static int without(ArrayLength object) {
        return object.first;
    }

    public void accept(int i) {
        with(array);
        without(this);
    }
}
