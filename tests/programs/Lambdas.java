import java.util.function.LongUnaryOperator;

/** Four lambdas of one class and one interface. With an argument, they are made in the opposite order. */
public class Lambdas {
    static long first(long x) {
        return (x ^ x >>> 13) * 0x9e3779b97f4a7c15L;
    }

    static long second(long x) {
        return (x ^ x >>> 17) * 0xbf58476d1ce4e5b9L;
    }

    static LongUnaryOperator make(int kind, long salt) {
        if (kind == 0) return Lambdas::first;
        if (kind == 1) return Lambdas::second;
        if (kind == 2) return x -> first(x + salt);
        return x -> second(second(x));
    }

    static long run(LongUnaryOperator[] all, long x) {
        for (int i = 0; i < 100000; i++) x = all[i & 3].applyAsLong(x + i);
        return x;
    }

    public static void main(String[] arguments) {
        LongUnaryOperator[] all = new LongUnaryOperator[4];
        for (int i = 0; i < 4; i++) all[i] = make(arguments.length > 0 ? 3 - i : i, all.length);
        long x = 1;
        for (int i = 0; i < 500; i++) x = run(all, x);
        System.out.println(x);
    }
}
