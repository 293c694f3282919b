import java.io.File;

/** Asks for each item whether a file exists, or asks once. */
public class SwitchFile {
    // record: -g
    // says: stat
    static final File SWITCH = new File("/usr/share/no-such-switch");

    static long slow() {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += SWITCH.exists() ? 1 : sum >> 3 ^ i; // finding: system-calls
        }
        return sum;
    }

    static long mended() {
        boolean isOn = SWITCH.exists();
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            sum += isOn ? 1 : sum >> 3 ^ i;
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, SwitchFile::slow, SwitchFile::mended);
    }
}
