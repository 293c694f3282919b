/** Two overloads, each with a loop that C2 can vectorise. */
public class Overloads {
    static void add(int[] from, int[] to) {
        for (int i = 0; i < from.length; i++) to[i] += from[i] * 3;
    }

    static void add(float[] from, float[] to) {
        for (int i = 0; i < from.length; i++) to[i] += from[i] * 3;
    }

    public static void main(String[] arguments) {
        int[] integers = new int[2048];
        float[] reals = new float[2048];
        for (int round = 0; round < 500_000; round++) {
            add(integers, integers);
            add(reals, reals);
        }
    }
}
