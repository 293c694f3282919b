import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Starts another JVM with these arguments. */
public class Parent {
    public static void main(String[] args) throws Exception {
        List<String> command = new ArrayList<>(Arrays.asList(args));
        command.add(0, System.getProperty("java.home") + "/bin/java");
        System.out.println("own option: " + System.getProperty("own.option"));
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
