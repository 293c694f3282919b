/** Takes a new buffer for each message, or reuses one. */
public class Scratch {
    // says: byte[]
    static final byte[] REUSED = new byte[2048];
    static byte[] last;

    static int encode(byte[] buffer, int message) {
        buffer[message & 1023] = (byte) message;
        last = buffer;
        return buffer[0];
    }

    static long slow() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += encode(new byte[2048], i); // finding: allocation
        }
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += encode(REUSED, i);
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Scratch::slow, Scratch::mended);
    }
}
