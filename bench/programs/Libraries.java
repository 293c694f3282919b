import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Keeps Jackson or H2 busy for some CPU time. Usage: Libraries jackson|h2 SECONDS */
public class Libraries {
    public static class Order {
        public long id;
        public String customer;
        public double price;
        public List<String> tags = new ArrayList<>();
    }

    static Callable<Object> jackson() {
        ObjectMapper mapper = new ObjectMapper();
        Order[] orders = new Order[200];
        for (int i = 0; i < orders.length; i++) {
            orders[i] = new Order();
            orders[i].id = i * 7919L;
            orders[i].customer = "customer " + i * 31;
            orders[i].price = i / 8.0;
            for (int j = 0; j < i % 5; j++) orders[i].tags.add("tag" + j);
        }
        return () -> mapper.readValue(mapper.writeValueAsBytes(orders), Order[].class);
    }

    static Callable<Object> h2() throws Exception {
        Connection database = DriverManager.getConnection("jdbc:h2:mem:;OPTIMIZE_REUSE_RESULTS=0");
        database.createStatement().execute(
                "create table orders(id int primary key, customer varchar, price int) as "
                + "select x, 'c' || mod(x, 97), mod(x * 31, 1000) from system_range(1, 20000)");
        PreparedStatement query = database.prepareStatement(
                "select customer, sum(price) from orders where id > ? group by customer order by 2");
        int[] from = {0};
        return () -> {
            query.setInt(1, from[0]++ % 10000);
            try (ResultSet rows = query.executeQuery()) {
                return rows.next();
            }
        };
    }

    public static void main(String[] arguments) throws Exception {
        Callable<Object> work = arguments[0].equals("h2") ? h2() : jackson();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        while (threads.getCurrentThreadCpuTime() < 1000000000L * Integer.parseInt(arguments[1]))
            for (int i = 0; i < 100; i++) work.call();
    }
}
