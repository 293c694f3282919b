import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;

/**
 * Prints where the JVM put each field of the named classes and of their superclasses. It needs java.lang and
 * jdk.internal.misc to be open, since the public ways to ask leave out some classes and some fields.
 */
public class Offsets {
    public static void main(String[] names) throws Exception {
        Object unsafe = Class.forName("jdk.internal.misc.Unsafe").getMethod("getUnsafe").invoke(null);
        java.lang.reflect.Method allFields = Class.class.getDeclaredMethod("getDeclaredFields0", boolean.class);
        allFields.setAccessible(true);
        Set<Class<?>> seen = new HashSet<>();
        for (String name : names) {
            Class<?> owner = Class.forName(name, false, Offsets.class.getClassLoader());
            for (; owner != null && seen.add(owner); owner = owner.getSuperclass()) {
                for (Field field : (Field[]) allFields.invoke(owner, false)) {
                    String ask = Modifier.isStatic(field.getModifiers()) ? "staticFieldOffset" : "objectFieldOffset";
                    Object offset = unsafe.getClass().getMethod(ask, Field.class).invoke(unsafe, field);
                    System.out.println(owner.getName() + " " + field.getName() + " " + offset);
                }
            }
        }
    }
}
