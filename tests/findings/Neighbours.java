import java.util.Arrays;

/** Two threads count in fields of one object, or of two objects that are far apart. */
public class Neighbours {
    // With this field before them, the two are in one aligned word, and so always in one cache line.
    int unused;
    volatile int hits, misses;

    long hit() {
        for (int i = 0; i < 10_000; i++) hits++; // finding: false-sharing
        return hits;
    }

    long miss() {
        for (int i = 0; i < 10_000; i++) misses++; // finding: false-sharing
        return misses;
    }

    // says: Neighbours.hits
    // says: Neighbours.misses
    // says: other-worker
    public static void main(String[] arguments) {
        Neighbours[] all = new Neighbours[64];
        Arrays.setAll(all, i -> new Neighbours());
        Neighbours own = all[0], other = Trial.isMended(arguments) ? all[63] : own;
        Trial.beside(other::miss);
        Trial.run(arguments, own::hit, own::hit);
    }
}
