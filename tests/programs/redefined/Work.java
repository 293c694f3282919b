/** The test makes a second version of this, whose lines are further down, and which uses the other field. */
public class Work {
    volatile long before, after;

    void spin() {
        long x = 1;
        for (int i = 0; i < 100000; i++) x = x * 31 + before;
        before = x;
    }
}
