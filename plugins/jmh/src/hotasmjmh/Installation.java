package hotasmjmh;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashSet;
import java.util.Set;

/** The carried hotasm, unpacked into the first folder that is fit for it, and known to start. */
final class Installation {
    private static final String VARIABLE = "HOTASM_CACHE", PROPERTY = "hotasm.cache";
    /** Every class loader has this same string. A file lock keeps out only other JVMs. */
    private static final Object ONE_AT_A_TIME = "hotasmjmh.Installation is being obtained";

    private static Installation obtained;

    private final Path root;

    private Installation(Path root) {
        this.root = root;
    }

    static Installation obtain() throws SetupException {
        synchronized (ONE_AT_A_TIME) {
            if (obtained == null) obtained = unpack(CarriedFiles.load()).checkStarts();
            return obtained;
        }
    }

    Path program() {
        return root.resolve("bin/hotasm");
    }

    Path library(String name) {
        return root.resolve("lib/hotasm").resolve(System.mapLibraryName(name));
    }

    private static Installation unpack(CarriedFiles carried) throws SetupException {
        PrivateFolders folders;
        try {
            folders = new PrivateFolders();
        } catch (IOException e) {
            throw new SetupException("cannot tell which user this is: " + e.getMessage() + "; mount /proc");
        }
        String user = Integer.toUnsignedString(folders.user);
        StringBuilder refusals = new StringBuilder();
        for (String cache : caches(user, refusals)) {
            String reason;
            try {
                Path root = folders.make(Paths.get(cache, "jar-" + user + "-" + carried.key));
                if (new Unpacker(carried, root, folders.user).unpack() && refusals.length() > 0)
                    System.err.printf(
                            "hotasm: unpacked into %s, since these cannot be used:%s%nTo choose the folder, set %s.%n",
                            root, refusals, VARIABLE);
                return new Installation(root);
            } catch (IOException e) {
                reason = describe(e, carried);
            } catch (InvalidPathException e) {
                reason = "Java cannot spell its name in this locale; set LC_ALL=C.UTF-8";
            } catch (SetupException e) {
                reason = e.getMessage();
            }
            refusals.append(String.format("%n  %s: %s", cache, reason));
        }
        throw new SetupException(String.format(
                "there is no folder to unpack hotasm into:%s%nSet %s, or the Java property %s, to a folder of your own "
                        + "that has %d MB free and lets programs run.",
                refusals, VARIABLE, PROPERTY, megabytes(carried)));
    }

    /** Returns the folders to try, in order. A folder that the user has chosen is the only one. */
    private static Set<String> caches(String user, StringBuilder refusals) {
        Set<String> caches = new LinkedHashSet<>();
        String chosen = System.getProperty(PROPERTY, variable(VARIABLE, ""));
        if (!chosen.isEmpty()) {
            caches.add(chosen);
            return caches;
        }
        String standard = variable("XDG_CACHE_HOME", ""), home = variable("HOME", System.getProperty("user.home"));
        if (standard.startsWith("/"))
            caches.add(standard + "/hotasm");
        else if (home.startsWith("/") && new File(home).isDirectory())
            caches.add(new File(home, ".cache/hotasm").getPath());
        else
            refusals.append(String.format("%n  ~/.cache/hotasm: %s", home.startsWith("/")
                                                                             ? "there is no home folder " + home
                                                                             : "this user has no home folder"));
        for (String folder : new String[] {variable("TMPDIR", ""), System.getProperty("java.io.tmpdir"), "/var/tmp"}) {
            if (new File(folder).isDirectory()) caches.add(new File(folder, "hotasm-" + user).getPath());
        }
        return caches;
    }

    private static String variable(String name, String fallback) {
        String value = System.getenv(name);
        return value == null || value.isEmpty() ? fallback : value;
    }

    private static long megabytes(CarriedFiles carried) {
        return carried.size() / 1_000_000 + 1;
    }

    private static String describe(IOException failure, CarriedFiles carried) {
        if (failure instanceof AccessDeniedException) return "this user may not write to " + failure.getMessage();
        if (failure instanceof NoSuchFileException) return "cannot find or make " + failure.getMessage();
        String reason = failure instanceof FileSystemException ? ((FileSystemException) failure).getReason() : null;
        if (reason == null) reason = String.valueOf(failure.getMessage());
        if (reason.startsWith("Read-only")) return "its file system is read-only";
        if (reason.startsWith("No space") || reason.contains("quota"))
            return "its disk or your quota is full; free " + megabytes(carried) + " MB there";
        return reason;
    }

    /** The system's own words for a missing loader are "No such file", of a file that is plainly there. */
    private Installation checkStarts() throws SetupException {
        String complaint;
        boolean lacksLoader = false;
        try {
            Outcome outcome = Outcome.of(new ProcessBuilder(program().toString(), "--version"));
            if (outcome.status == 0) return this;
            complaint = outcome.output.trim();
        } catch (InterruptedIOException e) {
            throw new SetupException(e.getMessage());
        } catch (IOException e) {
            complaint = String.valueOf(e.getMessage());
            lacksLoader = complaint.matches("(?s).*error[=:] ?2\\b.*");
        }
        if (hasMusl() && (lacksLoader || complaint.contains("Error relocating")))
            throw new SetupException(
                    "this system's C library is musl, as on Alpine, and hotasm needs glibc 2.28 or later. Use an image "
                    +
                    "that has glibc, such as Debian's, or profile this JVM from such a system with \"hotasm run -p PID\".");
        if (lacksLoader)
            throw new SetupException(
                    "this system has no loader of glibc in the usual place, and hotasm needs glibc 2.28 "
                    + "or later. Build hotasm on this system, and put it on PATH.");
        if (complaint.contains("GLIBC_"))
            throw new SetupException(
                    "this system's glibc is too old for this hotasm (" +
                    complaint.split("\n")[0].replaceFirst(".*(version .GLIBC_[\\d.]*. not found).*", "$1") +
                    "). The packaged jar needs glibc 2.28 or later. Use a newer system or image, or "
                    + "profile this JVM from one with \"hotasm run -p PID\".");
        throw new SetupException(program() + " does not start: " + complaint + System.lineSeparator() +
                                 "Install what it lacks, or set " + VARIABLE + " to a folder that lets programs run.");
    }

    private static boolean hasMusl() {
        String[] loaders = new File("/lib").list((folder, name) -> name.startsWith("ld-musl-"));
        return loaders != null && loaders.length > 0;
    }
}
