import java.util.function.IntUnaryOperator;

/** Applies three lambdas through one helper, or in a loop each. */
public class Steps {
    static final int[] VALUES = new int[4096];
    static final IntUnaryOperator[] STEPS = {x -> x + 1, x -> x * 3, x -> x ^ 9};

    static long slow() {
        for (int i = 0; i < VALUES.length; i++)
            for (IntUnaryOperator step : STEPS) VALUES[i] = step.applyAsInt(VALUES[i]); // finding: megamorphic-call
        return VALUES[7];
    }

    static long mended() {
        IntUnaryOperator first = STEPS[0], second = STEPS[1], third = STEPS[2];
        for (int i = 0; i < VALUES.length; i++)
            VALUES[i] = third.applyAsInt(second.applyAsInt(first.applyAsInt(VALUES[i])));
        return VALUES[7];
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Steps::slow, Steps::mended);
    }
}
