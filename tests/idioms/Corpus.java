import java.util.function.IntConsumer;

/**
 * Runs each named program of the corpus until C2 has compiled it, and then long enough to be sampled. A program has a
 * method "with" its idiom, and may have one "without" that differs in nothing else.
 */
public class Corpus {
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            IntConsumer program = (IntConsumer) Class.forName(name).getDeclaredConstructor().newInstance();
            for (int round = 0; round < 2; round++) {
                long end = System.nanoTime() + 25_000_000;
                do {
                    for (int i = 0; i < 20_000; i++) {
                        program.accept(i);
                    }
                } while (System.nanoTime() < end);
            }
        }
    }
}
