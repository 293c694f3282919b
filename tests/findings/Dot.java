/** Adds up products in one sum, or in eight. */
public class Dot {
    static final float[] A = new float[4096], B = new float[4096];

    static long slow() {
        float sum = 0;
        for (int i = 0; i < A.length; i++) sum += A[i] * B[i]; // finding: dependency-chain
        return (long) sum;
    }

    static long mended() {
        float s = 0, t = 0, u = 0, v = 0, w = 0, x = 0, y = 0, z = 0;
        for (int i = 0; i < A.length; i += 8) {
            s += A[i] * B[i];
            t += A[i + 1] * B[i + 1];
            u += A[i + 2] * B[i + 2];
            v += A[i + 3] * B[i + 3];
            w += A[i + 4] * B[i + 4];
            x += A[i + 5] * B[i + 5];
            y += A[i + 6] * B[i + 6];
            z += A[i + 7] * B[i + 7];
        }
        return (long) (s + t + u + v + w + x + y + z);
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Dot::slow, Dot::mended);
    }
}
