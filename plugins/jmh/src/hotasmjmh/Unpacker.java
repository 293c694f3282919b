package hotasmjmh;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Makes a private folder hold exactly the carried files. Every start compares all of them, so a folder that is half
 * unpacked or damaged is mended like a new one. A file appears whole or not at all, and a right one is never touched,
 * since another JVM may be running it.
 */
final class Unpacker {
    private final Path root, lock;
    private final int user;
    private final Map<Path, CarriedFiles.Entry> entries = new HashMap<>();
    /** Each comes after the one that holds it. */
    private final Set<Path> folders = new TreeSet<>();

    Unpacker(CarriedFiles carried, Path root, int user) {
        this.root = root;
        this.user = user;
        lock = root.resolve("lock");
        for (CarriedFiles.Entry entry : carried.entries) {
            Path path = root.resolve(entry.path);
            entries.put(path, entry);
            while (!(path = path.getParent()).equals(root)) folders.add(path);
        }
    }

    /** Returns whether anything had to be written. A folder that is whole may be read-only. */
    boolean unpack() throws IOException, SetupException {
        if (isWhole()) {
            checkMayExecute(root.resolve("bin/hotasm"));
            return false;
        }
        if (Files.isDirectory(lock, NOFOLLOW_LINKS) || Files.isSymbolicLink(lock)) delete(lock);
        if (Files.exists(lock)) setMode(lock, "rwx------");
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            setMode(lock, "rwx------");
            checkMayExecute(lock);
            // The kernel frees the lock of a JVM that is killed.
            channel.lock();
            return mend();
        }
    }

    private static void checkMayExecute(Path file) throws SetupException {
        if (!Files.isExecutable(file))
            throw new SetupException("no program may run from it, as on a file system that is mounted noexec");
    }

    private boolean isWhole() {
        try {
            return strays(root).isEmpty() && missing().isEmpty();
        } catch (IOException changingMeanwhile) {
            return false;
        }
    }

    private boolean mend() throws IOException {
        List<Path> strays = strays(root);
        for (Path stray : strays) delete(stray);
        List<Path> missing = missing(), written = new ArrayList<>();
        Path unfinished = root.resolve("unfinished");
        try {
            for (Path folder : folders) setMode(Files.createDirectories(folder), "rwxr-xr-x");
            for (Path path : missing) {
                write(entries.get(path), unfinished);
                written.add(Files.move(unfinished, path, StandardCopyOption.ATOMIC_MOVE));
            }
        } catch (IOException e) {
            // A part is of no use, and the disk may be full.
            written.add(unfinished);
            written.forEach(path -> path.toFile().delete());
            throw e;
        }
        return !strays.isEmpty() || !missing.isEmpty();
    }

    private static void write(CarriedFiles.Entry entry, Path path) throws IOException {
        if (entry.target != null)
            Files.createSymbolicLink(path, path.getFileSystem().getPath(entry.target));
        else
            setMode(Files.write(path, entry.contents, StandardOpenOption.CREATE_NEW),
                    entry.isCode ? "rwxr-xr-x" : "rw-r--r--");
    }

    /** Returns what does not belong, which the loader might otherwise take for one of hotasm's libraries. */
    private List<Path> strays(Path folder) throws IOException {
        List<Path> strays = new ArrayList<>();
        for (Path path : list(folder)) {
            if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
                if (!entries.containsKey(path) && !path.equals(lock)) strays.add(path);
            } else if (folders.contains(path) && PrivateFolders.owner(path) == user &&
                       (PrivateFolders.mode(path) & 0722) == 0700) {
                strays.addAll(strays(path));
            } else {
                strays.add(path);
            }
        }
        return strays;
    }

    private List<Path> missing() throws IOException {
        List<Path> missing = new ArrayList<>();
        for (Map.Entry<Path, CarriedFiles.Entry> each : entries.entrySet()) {
            if (!isRight(each.getKey(), each.getValue())) missing.add(each.getKey());
        }
        return missing;
    }

    private boolean isRight(Path path, CarriedFiles.Entry entry) throws IOException {
        if (entry.target != null)
            return Files.isSymbolicLink(path) && Files.readSymbolicLink(path).toString().equals(entry.target);
        return Files.isRegularFile(path, NOFOLLOW_LINKS) && PrivateFolders.owner(path) == user &&
                PrivateFolders.mode(path) == (entry.isCode ? 0755 : 0644) &&
                Files.size(path) == entry.contents.length && Arrays.equals(Files.readAllBytes(path), entry.contents);
    }

    private static List<Path> list(Path folder) throws IOException {
        List<Path> paths = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            stream.forEach(paths::add);
        }
        return paths;
    }

    /** Follows no link. */
    private static void delete(Path path) throws IOException {
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            setMode(path, "rwx------");
            for (Path inner : list(path)) delete(inner);
        }
        Files.deleteIfExists(path);
    }

    private static void setMode(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }
}
