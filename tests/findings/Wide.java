/** Sums in a generated method that has more parameters than C2 can pass, or in one that has few. */
// held out
public class Wide {
    static long total(int[] rows, int a0, int a1, int a2, int a3, int a4, int a5, int a6, int a7, int a8, int a9,
                      int b0, int b1, int b2, int b3, int b4, int b5, int b6, int b7, int b8, int b9, int c0, int c1,
                      int c2, int c3, int c4, int c5, int c6, int c7, int c8, int c9, int d0, int d1, int d2, int d3,
                      int d4, int d5, int d6, int d7, int d8, int d9, int e0, int e1, int e2, int e3, int e4, int e5,
                      int e6, int e7, int e8, int e9, int f0, int f1, int f2, int f3, int f4, int f5, int f6, int f7,
                      int f8, int f9, int g0, int g1, int g2, int g3, int g4, int g5, int g6, int g7, int g8, int g9,
                      int h0, int h1, int h2, int h3, int h4, int h5, int h6, int h7, int h8, int h9, int i0, int i1,
                      int i2, int i3, int i4, int i5, int i6, int i7, int i8, int i9, int j0, int j1, int j2, int j3,
                      int j4, int j5, int j6, int j7, int j8, int j9, int k0, int k1, int k2, int k3, int k4, int k5,
                      int k6, int k7, int k8, int k9, int l0, int l1, int l2, int l3, int l4, int l5, int l6, int l7,
                      int l8, int l9) {
        long sum = a0 + a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 + a9 + b0 + b1 + b2 + b3 + b4 + b5 + b6 + b7 + b8 + b9 +
                   c0 + c1 + c2 + c3 + c4 + c5 + c6 + c7 + c8 + c9 + d0 + d1 + d2 + d3 + d4 + d5 + d6 + d7 + d8 + d9 +
                   e0 + e1 + e2 + e3 + e4 + e5 + e6 + e7 + e8 + e9 + f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8 + f9 +
                   g0 + g1 + g2 + g3 + g4 + g5 + g6 + g7 + g8 + g9 + h0 + h1 + h2 + h3 + h4 + h5 + h6 + h7 + h8 + h9 +
                   i0 + i1 + i2 + i3 + i4 + i5 + i6 + i7 + i8 + i9 + j0 + j1 + j2 + j3 + j4 + j5 + j6 + j7 + j8 + j9 +
                   k0 + k1 + k2 + k3 + k4 + k5 + k6 + k7 + k8 + k9 + l0 + l1 + l2 + l3 + l4 + l5 + l6 + l7 + l8 + l9;
        for (int i = 0; i < rows.length; i++) sum += rows[i] * a0 + l9; // finding: not-compiled
        return sum;
    }

    static long slow(int[] rows, int x) {
        return total(rows, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
                     x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
                     x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
                     x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x);
    }

    static long mended(int[] rows, int x) {
        long sum = 120 * x;
        for (int i = 0; i < rows.length; i++) sum += rows[i] * x + x;
        return sum;
    }

    public static void main(String[] arguments) {
        int[] rows = new int[5000];
        Trial.run(arguments, () -> slow(rows, 3), () -> mended(rows, 3));
    }
}
