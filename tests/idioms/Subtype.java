import java.util.function.IntConsumer;

/** instanceof, for a class with subclasses and for an interface. */
class Subtype implements IntConsumer {
    final Object[] things = {1, 2L, 3.0, "four", new Object(), new StringBuilder(), 7f, (short) 8};

    static int with(Object thing) {
        return (thing instanceof Number ? 1 : 0) + (thing instanceof Comparable ? 2 : 0);
    }

    static int without(Object thing) {
        return thing == null ? 1 : 2;
    }

    public void accept(int i) {
        with(things[i & 7]);
        without(things[i & 7]);
    }
}
