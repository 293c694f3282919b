/** Joins words with +=, or in one builder. */
public class TextJoiner {
    // held out
    // says: one StringBuilder
    static final StringBuilder BUILDER = new StringBuilder();

    static long slow() {
        String text = "";
        for (int i = 0; i < 2000; i++) {
            text += "word "; // finding: allocation
        }
        return text.length();
    }

    static long mended() {
        BUILDER.setLength(0);
        for (int i = 0; i < 2000; i++) {
            BUILDER.append("word ");
        }
        return BUILDER.length();
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, TextJoiner::slow, TextJoiner::mended);
    }
}
