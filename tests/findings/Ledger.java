/** Four threads compute while they hold one monitor, or each its own. */
public class Ledger {
    // seconds: 0.8
    // record: -g -F 3000
    // says: Ledger
    static volatile long published;

    long post() {
        long balance = published;
        for (int entry = 0; entry < 10; entry++) {
            synchronized (this) { // finding: lock-contention
                for (int i = 0; i < 30_000; i++) {
                    balance = balance * 31 + (balance >>> 7) + i;
                }
            }
        }
        return balance;
    }

    public static void main(String[] arguments) {
        Ledger own = new Ledger();
        for (int i = 0; i < 3; i++) {
            Trial.beside((Trial.isMended(arguments) ? new Ledger() : own)::post);
        }
        Trial.run(arguments, own::post, own::post);
    }
}
