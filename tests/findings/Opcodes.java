import java.util.Arrays;
import java.util.Random;

/** Counts kinds of tokens that come in no order, or grouped. */
public class Opcodes {
    int words, numbers, signs;

    long count(byte[] tokens) {
        for (byte token : tokens) {
            if (token == 0) // finding: unpredictable-branch
                words++;
            else if (token == 1) // finding: unpredictable-branch
                numbers += 2;
            else
                signs ^= token;
        }
        return words + numbers + signs;
    }

    public static void main(String[] arguments) {
        byte[] tokens = new byte[300_000];
        Random random = new Random(1);
        for (int i = 0; i < tokens.length; i++) tokens[i] = (byte) random.nextInt(4);
        if (Trial.isMended(arguments)) Arrays.sort(tokens);
        Opcodes counter = new Opcodes();
        Trial.run(arguments, () -> counter.count(tokens), () -> counter.count(tokens));
    }
}
