package hotasmjmh;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Timer;
import java.util.TimerTask;

/** Inside the fork: tells hotasm when the measurement iterations run. */
final class Marks {
    private final String window;
    private final long lengthMillis;
    private final OutputStream file;
    private boolean isOpen;
    private boolean isOver;

    /** With a length of 0 or more, there is one window, from the first iteration on, and it counts no operations. */
    Marks(String path, String window, long lengthMillis) {
        this.window = window;
        this.lengthMillis = lengthMillis;
        try {
            file = new FileOutputStream(path, true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A fork exits with 0 after an exception, so this window is what tells hotasm diff of it. */
    static void markFailure(String path) {
        Marks marks = new Marks(path, "hotasm-failed", -1);
        marks.beginIteration();
        marks.endIteration(-1, true);
    }

    synchronized void beginIteration() {
        if (isOpen || isOver) return;
        if (lengthMillis >= 0) {
            new Timer("hotasm length", true).schedule(new TimerTask() {
                @Override
                public void run() {
                    endIteration(0, true);
                }
            }, lengthMillis);
        }
        isOpen = true;
        write("begin", -1);
    }

    synchronized void endIteration(long operations, boolean isLast) {
        if (!isOpen || (lengthMillis >= 0 && !isLast)) return;
        write("end", lengthMillis >= 0 ? -1 : operations);
        isOpen = false;
        isOver = isLast;
    }

    private void write(String verb, long operations) {
        StringBuilder text = new StringBuilder(verb).append(' ').append(window).append(' ').append(System.nanoTime());
        if (operations >= 0) text.append(' ').append(operations);
        try {
            file.write(text.append('\n').toString().getBytes(StandardCharsets.US_ASCII));
        } catch (IOException e) {
            // The benchmark must go on. The report will say that the marks do not pair up.
            isOver = true;
        }
    }
}
