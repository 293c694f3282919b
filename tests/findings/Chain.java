import java.util.Arrays;
import java.util.Collections;
import java.util.Random;

/** Follows a list whose nodes lie in no order, or reads an array. */
public class Chain {
    static class Node {
        Node next;
        long value, first, second;
    }

    static Node position;

    static long slow() {
        long sum = 0;
        Node node = position;
        for (int i = 0; i < 100_000; i++) {
            sum += node.value; // finding: pointer-chasing
            node = node.next;  // finding: pointer-chasing
        }
        position = node;
        return sum;
    }

    static long mended(long[] values) {
        long sum = 0;
        for (long value : values) sum += value;
        return sum;
    }

    // flags: -XX:+UseParallelGC -Xms1g -Xmn600m
    // says: Node.next
    public static void main(String[] arguments) {
        Node[] nodes = new Node[1 << 21];
        Arrays.setAll(nodes, i -> new Node());
        Collections.shuffle(Arrays.asList(nodes), new Random(1));
        for (int i = 0; i < nodes.length; i++) nodes[i].next = nodes[(i + 1) % nodes.length];
        position = nodes[0];
        long[] values = new long[100_000];
        Trial.run(arguments, Chain::slow, () -> mended(values));
    }
}
