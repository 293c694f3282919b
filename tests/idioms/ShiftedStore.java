import java.util.function.IntConsumer;

/** Code of the program's own that looks like a card mark. */
class ShiftedStore implements IntConsumer {
    final byte[] pages = new byte[64];

    static void with(byte[] pages, long address) {
        pages[(int) (address >>> 9)] = 0;
    }

    public void accept(int i) {
        with(pages, i);
    }
}
