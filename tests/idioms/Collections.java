import java.util.function.IntConsumer;

/** Library code, with many idioms together. */
class Collections implements IntConsumer {
    final java.util.HashMap<Integer, String> map = new java.util.HashMap<>();
    final java.util.ArrayList<String> list = new java.util.ArrayList<>();

    int with(int i) {
        if (list.size() > 8) {
            list.clear();
        }
        list.add(map.get(i & 7));
        map.put(i & 7, "text");
        return list.size();
    }

    public void accept(int i) {
        with(i);
    }
}
