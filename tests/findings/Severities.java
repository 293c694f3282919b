/** Tries an enum's valueOf, which javac files under the enum's line, or compares the names. */
public class Severities {
    // record: -g
    enum Level { INFO, WARN }

    static final String[] WORDS = {"INFO", "x", "WARN", "debug", "trace"};
    static final Level[] LEVELS = Level.values();

    static long slow() {
        long sum = 0;
        for (String word : WORDS) {
            try {
                sum += Level.valueOf(word).ordinal(); // finding: exceptions
            } catch (IllegalArgumentException unknown) {
                sum--;
            }
        }
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (String word : WORDS) {
            for (Level level : LEVELS) sum += level.name().equals(word) ? level.ordinal() : 0;
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Severities::slow, Severities::mended);
    }
}
