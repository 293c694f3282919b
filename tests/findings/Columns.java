/** Adds up a matrix by columns, or by rows. */
public class Columns {
    static final int SIZE = 3000;
    final int[][] cells = new int[SIZE][SIZE];
    int next;

    long slow() {
        long sum = 0;
        for (int turn = 0; turn < 50; turn++) {
            int column = next = (next + 17) % SIZE;
            for (int row = 0; row < SIZE; row++) sum += cells[row][column]; // finding: strided-access
        }
        return sum;
    }

    long mended() {
        long sum = 0;
        for (int turn = 0; turn < 50; turn++) {
            int row = next = (next + 1) % SIZE;
            for (int column = 0; column < SIZE; column++) sum += cells[row][column];
        }
        return sum;
    }

    // says: Columns.cells
    public static void main(String[] arguments) {
        Columns matrix = new Columns();
        Trial.run(arguments, matrix::slow, matrix::mended);
    }
}
