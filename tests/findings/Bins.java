/** Counts hashes into bins. The divisions overlap, so most samples fall on the increments that wait for them. */
public class Bins {
    static final int[] HASHES = new java.util.Random(1).ints(4096).toArray();
    int[] counts = new int[1024];

    long slow() {
        int[] counts = this.counts;
        for (int hash : HASHES) counts[(hash >>> 1) % counts.length]++; // finding: division
        return counts[7];
    }

    long mended() {
        int[] counts = this.counts;
        for (int hash : HASHES) counts[hash >>> 1 & counts.length - 1]++;
        return counts[7];
    }

    public static void main(String[] arguments) {
        Bins bins = new Bins();
        Trial.run(arguments, bins::slow, bins::mended);
    }
}
