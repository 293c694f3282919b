import java.util.Arrays;
import java.util.Collections;
import java.util.Random;

/** Each object is first touched by the cast in a generic bridge method, which javac files under its class's line. */
public class Bridged {
    static class Parcel { int grams = 1; }

    abstract static class Scale<T> {
        abstract int weigh(T item);

        long total(T[] items) {
            int sum = 0;
            for (T item : items) sum += weigh(item); // finding: scattered-access
            return sum;
        }
    }

    static class ParcelScale extends Scale<Parcel> {
        @Override
        int weigh(Parcel parcel) {
            return parcel.grams;
        }
    }

    // always run
    // flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*::weigh
    // flags: -XX:+UseParallelGC -Xms1g -Xmn600m
    public static void main(String[] arguments) {
        Parcel[] parcels = new Parcel[1 << 22];
        Arrays.setAll(parcels, i -> new Parcel());
        if (!Trial.isMended(arguments)) Collections.shuffle(Arrays.asList(parcels), new Random(1));
        Scale<Parcel> scale = new ParcelScale();
        Trial.run(arguments, () -> scale.total(parcels), () -> scale.total(parcels));
    }
}
