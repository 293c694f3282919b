import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compiles a regular expression for each name, or once. */
public class UserNames {
    // record: -g
    // says: compile the regular expression once
    static final String[] NAMES = new String[1000];
    static final Matcher MATCHER = Pattern.compile("[a-z]+[0-9]*").matcher("");

    static long slow() {
        long valid = 0;
        for (String name : NAMES) {
            valid += name.matches("[a-z]+[0-9]*") ? 1 : 0; // finding: allocation
        }
        return valid;
    }

    static long mended() {
        long valid = 0;
        for (String name : NAMES) valid += MATCHER.reset(name).matches() ? 1 : 0;
        return valid;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < NAMES.length; i++) NAMES[i] = "u" + i;
        Trial.run(arguments, UserNames::slow, UserNames::mended);
    }
}
