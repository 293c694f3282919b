package hotasmjmh;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.openjdk.jmh.profile.ProfilerException;

/** The options after "-prof NAME:", as in "events=cycles,instructions;top=10". */
final class Options {
    enum Type {
        BOOLEAN("bool", "true or false", text -> text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")),
        COUNT("n", "a whole number", text -> text.matches("\\d{1,9}")),
        MILLISECONDS("ms", "milliseconds, or -1", text -> text.matches("-1|\\d{1,9}")),
        FRACTION("0..1", "a fraction from 0 to 1, such as 0.05", Type::isFraction),
        FREQUENCY("Hz|max", "samples a second, or max", text -> text.matches("max|[1-9]\\d{0,8}")),
        COUNTS("style", "raw, norm or percent_total", text -> text.matches("(?i)raw|norm|percent_total")),
        EVENTS("event,...", "a list of events", text -> !text.isEmpty()),
        PATH("path", "a path", text -> !text.isEmpty()),
        TEXT("text", "a value", text -> !text.isEmpty());

        final String label;
        final String wanted;
        final Predicate<String> accepts;

        Type(String label, String wanted, Predicate<String> accepts) {
            this.label = label;
            this.wanted = wanted;
            this.accepts = accepts;
        }

        private static boolean isFraction(String text) {
            return text.matches("(\\d+\\.?\\d*|\\.\\d+)([eE]-?\\d{1,2})?") && Double.parseDouble(text) <= 1;
        }
    }

    private static final class Spec {
        final Type type;
        final String help;
        final boolean hasEffect;

        Spec(Type type, String help, boolean hasEffect) {
            this.type = type;
            this.help = help;
            this.hasEffect = hasEffect;
        }
    }

    private final String profiler;
    private final Map<String, Spec> specs = new LinkedHashMap<>();
    private final Map<String, String> values = new HashMap<>();

    Options(String profiler) {
        this.profiler = profiler;
    }

    void accept(String name, Type type, String help) {
        specs.put(name, new Spec(type, help, true));
    }

    /** For an option of JMH's own profilers that means nothing here. */
    void tolerate(String name, Type type, String why) {
        specs.put(name, new Spec(type, why, false));
    }

    void parse(String line) throws ProfilerException {
        for (String setting : line.split(";")) {
            String[] parts = setting.split("=", 2);
            String name = parts[0].trim();
            if (name.equals("help")) throw new ProfilerException(help());
            if (!setting.trim().isEmpty()) set(name, parts.length > 1 ? parts[1].trim() : null);
        }
    }

    private void set(String name, String given) throws ProfilerException {
        Spec spec = specs.get(name);
        if (spec == null) throw failure("there is no option \"" + name + "\"" + suggestion(name));
        String value = given == null && spec.type == Type.BOOLEAN ? "true" : given;
        if (value == null || !spec.type.accepts.test(value)) {
            throw failure(name + " needs " + spec.type.wanted + (value == null ? "" : ", and not \"" + value + "\""));
        }
        if (values.containsKey(name) && spec.type != Type.EVENTS) throw failure(name + " is given twice");
        values.merge(name, value, (earlier, later) -> earlier + "," + later);
    }

    ProfilerException failure(String message) {
        return new ProfilerException(profiler + ": " + message + " (see -prof " + profiler + ":help)");
    }

    private String suggestion(String name) {
        String best = null;
        for (String known : specs.keySet()) {
            if (best == null || distance(name, known) < distance(name, best)) best = known;
        }
        return distance(name, best) <= name.length() / 3 + 1 ? "; did you mean " + best + "?" : "";
    }

    private static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.regionMatches(true, i - 1, b, j - 1, 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }

    private String help() {
        StringBuilder text = new StringBuilder();
        text.append(String.format("Usage: -prof '%s:name=value;name=value'%n%nOptions:%n", profiler));
        specs.forEach((name, spec)
                              -> text.append(String.format("  %-26s %s%s%n", name + "=<" + spec.type.label + ">",
                                                           spec.hasEffect ? "" : "No effect: ", spec.help)));
        return text.toString();
    }

    /** One line for each option that was given and has no effect. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        specs.forEach((name, spec) -> {
            if (!spec.hasEffect && has(name)) notes.add(profiler + ": " + name + " has no effect: " + spec.help);
        });
        return notes;
    }

    boolean has(String name) {
        return values.containsKey(name);
    }

    String text(String name, String fallback) {
        return values.getOrDefault(name, fallback);
    }

    boolean flag(String name, boolean fallback) {
        return has(name) ? Boolean.parseBoolean(values.get(name)) : fallback;
    }

    /** -1 if it was not given. */
    long number(String name) {
        return Long.parseLong(text(name, "-1"));
    }

    /** If the option was given, adds it to a command line as `flag`. */
    void passOn(String name, String flag, List<String> command) {
        if (has(name)) command.add(flag + "=" + values.get(name));
    }
}
