/** Adds up one matrix equally often in two orders. The profile shows which is slower, and on which instruction. */
public class Matrix {
    static final int SIZE = 4096;

    static long sumByRows(int[][] matrix) {
        long sum = 0;
        for (int[] row : matrix)
            for (int cell : row) sum += cell;
        return sum;
    }

    static long sumColumn(int[][] matrix, int column) {
        long sum = 0;
        // Each row is a new cache line and a new page.
        for (int[] row : matrix) sum += row[column];
        return sum;
    }

    public static void main(String[] args) {
        int[][] matrix = new int[SIZE][SIZE];
        for (int[] row : matrix) java.util.Arrays.fill(row, 1);
        long total = 0;
        for (int round = 0; round < 20; round++) {
            total += sumByRows(matrix);
            for (int column = 0; column < SIZE; column++) total += sumColumn(matrix, column);
        }
        System.out.println("total " + total);
    }
}
