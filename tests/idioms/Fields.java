import java.util.function.IntConsumer;

/** Fields of every width, of this object, of another and of the class. */
class Fields implements IntConsumer {
    static int shared;
    byte tiny;
    char letter;
    int count;
    long total;
    double mean;
    Fields other = this;

    long with(Fields that, int i) {
        tiny = (byte) i;
        letter = (char) i;
        that.count = i;
        mean = i;
        shared = i;
        return other.total;
    }

    public void accept(int i) {
        with(this, i);
    }
}
