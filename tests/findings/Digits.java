/** Adds up digits in a radix that is a field, or a constant. */
public class Digits { // held out
    static long radix = 16;

    static long slow() {
        long sum = 0;
        for (long number = 1L << 50; number < (1L << 50) + 5000; number++)
            for (long rest = number; rest != 0; rest /= radix) // finding: division
                sum += rest % radix;                           // finding: division
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (long number = 1L << 50; number < (1L << 50) + 5000; number++)
            for (long rest = number; rest != 0; rest >>>= 4) sum += rest & 15;
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Digits::slow, Digits::mended);
    }
}
