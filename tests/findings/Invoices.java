import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Bills orders of two kinds in no order, or sorted. One way of the branch reads the order again, and one is short. */
public class Invoices {
    static final class Order {
        boolean isExpress;
        int cents;
    }

    static long fees, plain;

    static long bill(List<Order> orders) {
        orders.forEach(order -> {
            if (order.isExpress) { // finding: unpredictable-branch
                fees += order.cents / 10 + 500;
            } else {
                plain++;
            }
        });
        return fees;
    }

    public static void main(String[] arguments) {
        Random random = new Random(1);
        List<Order> orders = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) {
            Order order = new Order();
            order.isExpress = Trial.isMended(arguments) ? i < 50_000 : random.nextBoolean();
            order.cents = random.nextInt(9999);
            orders.add(order);
        }
        Trial.run(arguments, () -> bill(orders), () -> bill(orders));
    }
}
