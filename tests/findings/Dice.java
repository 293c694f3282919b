import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/** Two threads draw from one generator, or each from its own. */
public class Dice {
    static final Random SHARED = new Random(1);

    static long slow() {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) sum += SHARED.nextInt(); // finding: true-sharing
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) sum += ThreadLocalRandom.current().nextInt();
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.beside(Trial.isMended(arguments) ? Dice::mended : Dice::slow);
        Trial.run(arguments, Dice::slow, Dice::mended);
    }
}
