import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Looks up accounts all over a large map, or only a few. Walks often fail here, so the samples must be enough. */
public class Registry {
    // seconds: 3
    // record: --no-look-ahead
    // flags: -XX:+UseSerialGC -Xms1g -Xmn600m
    static final class Account { long balance = 1; }

    static long total(Map<Long, Account> accounts, Long[] ids) {
        long sum = 0;
        for (Long id : ids) {
            sum += accounts.get(id).balance; // finding: scattered-access
        }
        return sum;
    }

    public static void main(String[] arguments) {
        int count = 1_000_000, used = Trial.isMended(arguments) ? 1000 : count;
        Map<Long, Account> accounts = new HashMap<>(1 << 21);
        for (long id = 0; id < count; id++) accounts.put(id, new Account());
        Random random = new Random(1);
        Long[] ids = new Long[400_000];
        for (int i = 0; i < ids.length; i++) ids[i] = (long) random.nextInt(used);
        Trial.run(arguments, () -> total(accounts, ids), () -> total(accounts, ids));
    }
}
