/** Leaves a recursion by throwing its answer, or by returning it. */
public class Search {
    // record: -g
    // says: Search$Found
    static final class Found extends RuntimeException {
        final int depth;

        Found(int depth) {
            this.depth = depth;
        }
    }

    static void visit(int depth, int goal) {
        if (depth == goal) {
            throw new Found(depth); // finding: exceptions
        }
        visit(depth + 1, goal);
    }

    static int find(int depth, int goal) {
        return depth == goal ? depth : find(depth + 1, goal);
    }

    static long slow() {
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            try {
                visit(0, i & 7);
            } catch (Found found) {
                sum += found.depth;
            }
        }
        return sum;
    }

    static long mended() {
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            sum += find(0, i & 7);
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, Search::slow, Search::mended);
    }
}
