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
    // record: -g
    // flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*::weigh
    // flags: -XX:+UseParallelGC -Xms1g -Xmn600m
    public static void main(String[] arguments) {
        Parcel[] parcels = new Parcel[1 << 22];
        // Triangular numbers reach every place once, and far sooner than a shuffle does.
        for (long i = 0; i < parcels.length; i++) {
            long place = Trial.isMended(arguments) ? i : i * (i + 1) / 2 & parcels.length - 1;
            parcels[(int) place] = new Parcel();
        }
        Scale<Parcel> scale = new ParcelScale();
        Trial.run(arguments, () -> scale.total(parcels), () -> scale.total(parcels));
    }
}
