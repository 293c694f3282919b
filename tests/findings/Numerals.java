/** Tells numbers from words by trying to parse them, or by their first character. */
public class Numerals {
    // seconds: 0.8
    // record: -g -F 3000
    // says: NumberFormatException
    static final String[] WORDS = {"12", "of", "345", "the", "6", "sea"};

    static long slow() {
        long sum = 0;
        for (int i = 0; i < 600; i++) {
            try {
                sum += Integer.parseInt(WORDS[i % 6]); // finding: exceptions
            } catch (NumberFormatException notANumber) {
                sum++;
            }
        }
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int i = 0; i < 600; i++) {
            String word = WORDS[i % 6];
            sum += Character.isDigit(word.charAt(0)) ? Integer.parseInt(word) : 1;
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Numerals::slow, Numerals::mended);
    }
}
