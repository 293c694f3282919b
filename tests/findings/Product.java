/** Multiplies flat matrices in the textbook's order, or with the inner loops swapped. */
public class Product { // held out
    static final int N = 1024;
    final int[] a = new int[N * N], b = new int[N * N], c = new int[N * N];
    int row;

    long slow() {
        int i = row = (row + 1) % N;
        for (int j = 0; j < N; j++) {
            int sum = 0;
            for (int k = 0; k < N; k++) sum += a[i * N + k] * b[k * N + j]; // finding: strided-access
            c[i * N + j] = sum;
        }
        return c[i];
    }

    long mended() {
        int i = row = (row + 1) % N;
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++) c[i * N + j] += a[i * N + k] * b[k * N + j];
        return c[i];
    }

    public static void main(String[] arguments) {
        Product product = new Product();
        Trial.run(arguments, product::slow, product::mended);
    }
}
