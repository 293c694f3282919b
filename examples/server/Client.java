import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;

/** Usage: java Client [REQUESTS]. Sends requests to the example's server: that many, or else until it is ended. */
public class Client {
    static int waitForPort() throws IOException, InterruptedException {
        Path file = Path.of("port");
        for (int tries = 0; tries < 600; tries++, Thread.sleep(100)) {
            if (Files.exists(file) && Files.size(file) > 0) return Integer.parseInt(Files.readString(file).trim());
        }
        throw new IOException("the server has not started in this folder");
    }

    public static void main(String[] arguments) throws Exception {
        long requests = arguments.length > 0 ? Long.parseLong(arguments[0]) : Long.MAX_VALUE;
        String host = InetAddress.getLoopbackAddress().getHostAddress();
        URL url = new URI("http", null, host, waitForPort(), "/", null, null).toURL();
        for (long sent = 0; sent < requests; sent++) {
            try (InputStream answer = url.openStream()) {
                answer.readAllBytes();
            }
        }
    }
}
