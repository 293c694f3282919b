import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.IntSupplier;

/** Spends its time in one way, which the first argument names, for as many milliseconds as the second gives. */
public class Flat {
    static final AtomicIntegerFieldUpdater<Item> HITS = AtomicIntegerFieldUpdater.newUpdater(Item.class, "hits");
    static int total;
    static Object kept;

    static final class Item {
        int weight = 1;
        volatile int hits;
        Item next;
    }

    static int cast(Object[] objects) {
        int sum = 0;
        for (Object each : objects) {
            sum += ((Item) each).weight;
        }
        return sum;
    }

    static int look(Map<Integer, Integer> map) {
        int sum = 0;
        for (int i = -100; i < 100; i++) {
            sum += map.get(i);
        }
        return sum;
    }

    static int make(int size) {
        for (int i = 0; i < 1000; i++) {
            int captured = size + i;
            IntSupplier lambda = () -> captured;
            kept = lambda;
            kept = new long[size];
            kept = new Item();
        }
        return 0;
    }

    static int touch(Item first, Item second, int count) {
        for (int i = 0; i < count; i++) {
            Item either = (total & 64) == 0 ? first.next : second.next;
            HITS.lazySet(either, i);
            total += either.weight;
        }
        return total;
    }

    static int callee(int value) {
        return value + 1;
    }

    static int call(int value) {
        for (int i = 0; i < 1000; i++) {
            value = callee(value); // the site of the call
        }
        return value;
    }

    static int deep(int depth) {
        if (depth == 0) {
            Thread.yield();
            return 0;
        }
        return deep(depth - 1) + 1;
    }

    /** This is compiled for Java 8, which has no virtual threads to name. */
    static void yieldInVirtualThreads(long end) throws Exception {
        List<Thread> threads = new ArrayList<>();
        Runnable task = () -> {
            while (System.nanoTime() < end) {
                total += deep(40);
            }
        };
        for (int i = 0; i < 100; i++) {
            threads.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static IntSupplier prepare(String way) {
        Item[] items = new Item[way.equals("cast") || way.equals("collect") ? 1 << 20 : 2];
        Arrays.setAll(items, i -> new Item());
        Collections.shuffle(Arrays.asList(items), new Random(1));
        items[0].next = items[1].next = new Item();
        Object[] objects = Arrays.copyOf(items, items.length, Object[].class);
        Map<Integer, Integer> map = new TreeMap<>();
        for (int i = -100; i < 100; i++) {
            map.put(i, i);
        }
        switch (way) {
        case "cast":
            return () -> cast(objects);
        case "look":
            return () -> look(map);
        case "make":
            return () -> make(objects.length * 4);
        case "touch":
            return () -> touch(items[0], items[1], 1000);
        case "call":
            return () -> call(total);
        default:
            return () -> {
                System.gc();
                return objects.length;
            };
        }
    }

    public static void main(String[] arguments) throws Exception {
        IntSupplier work = prepare(arguments[0]);
        long end = System.nanoTime() + Long.parseLong(arguments[1]) * 1_000_000;
        if (arguments[0].equals("yield")) {
            yieldInVirtualThreads(end);
        }
        while (System.nanoTime() < end) {
            total += work.getAsInt();
        }
    }
}
