import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;

/** Answers each request with the number of valid quantities in a table. docs/guides/running-server.md profiles it. */
public class Server {
    static final String[] FIELDS = new String[20_000];

    static boolean isNumber(String field) {
        try {
            Integer.parseInt(field);
            return true;
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    static void answer(HttpExchange exchange) throws IOException {
        int valid = 0;
        for (String field : FIELDS) {
            if (isNumber(field)) valid++;
        }
        byte[] body = (valid + "\n").getBytes();
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < FIELDS.length; i++) FIELDS[i] = i % 4 == 0 ? "n/a" : Integer.toString(i);
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", Server::answer);
        server.setExecutor(Executors.newFixedThreadPool(2));
        server.start();
        // The system has chosen a free port, which the client reads from this file.
        Path.of("port").toFile().deleteOnExit();
        Files.writeString(Path.of("port"), server.getAddress().getPort() + "\n");
    }
}
