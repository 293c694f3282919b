import java.util.Random;

/** Follows one long cycle through an array of indexes, which are in no order or in sequence. */
public class Permutation {
    final int[] successors = new int[1 << 23];
    int position;

    long follow() {
        int at = position;
        for (int i = 0; i < 100_000; i++) at = successors[at]; // finding: pointer-chasing
        return position = at;
    }

    public static void main(String[] arguments) {
        Permutation cycle = new Permutation();
        int[] successors = cycle.successors;
        Random random = new Random(1);
        for (int i = 1; i < successors.length; i++) {
            int after = Trial.isMended(arguments) ? i - 1 : random.nextInt(i);
            successors[i] = successors[after];
            successors[after] = i;
        }
        Trial.run(arguments, cycle::follow, cycle::follow);
    }
}
