import java.util.function.IntConsumer;

/** A branch that has never been taken, and a test for null that is the program's own. */
class RareBranch implements IntConsumer {

    static int with(int i, Object thing) {
        if (i < 0 || thing == null) {
            return i * 31;
        }
        return i;
    }

    public void accept(int i) {
        with(i, this);
    }
}
