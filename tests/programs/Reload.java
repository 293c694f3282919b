/** Loads, heats and unloads classes for a time. Usage: Reload SECONDS. */
public class Reload {
    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + 1_000_000_000L * Integer.parseInt(args[0]);
        String template = Churn.template();
        int generation = 0;
        while (System.nanoTime() < end) {
            String name = String.format("Gen%03d", ++generation % 999 + 1);
            Churn.heat(new Churn.Loader().instantiate(template, name), 10_000_000);
            if (generation % 20 == 0) System.gc();
            Thread.sleep(20);
        }
        System.out.println(generation + " generations");
    }
}
