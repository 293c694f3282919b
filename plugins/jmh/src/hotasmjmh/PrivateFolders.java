package hotasmjmh;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;

/** Makes folders that no other user can have prepared, and that none can change or swap for another afterwards. */
final class PrivateFolders {
    private static final int GROUP_WRITES = 0020, OTHERS_WRITE = 0002, STICKY = 01000;

    final int user;
    /** In a user namespace, root's files appear under another number. */
    private final int ownerOfRoot;

    PrivateFolders() throws IOException {
        user = currentUser();
        ownerOfRoot = owner(Paths.get("/"));
    }

    private static int currentUser() throws IOException {
        String[] users = Streams.statusOfThisProcess("Uid");
        if (users != null) return Integer.parseUnsignedInt(users[1]);
        Path made = Files.createTempFile("hotasm", null);
        try {
            return owner(made);
        } finally {
            Files.delete(made);
        }
    }

    static int owner(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS);
    }

    static int mode(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS) & 07777;
    }

    /** Makes the folder and those above it if need be, and returns its real path. */
    Path make(Path folder) throws IOException, SetupException {
        Path real = enter(folder.toAbsolutePath());
        if (owner(real) != user) throw ofAnotherUser(real);
        if ((mode(real) & (GROUP_WRITES | OTHERS_WRITE)) != 0)
            throw new SetupException("other users may write to " + real + ", so its files are not trusted; delete it");
        if (mode(real) != 0700) Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rwx------"));
        return real;
    }

    /** Each folder is checked before anything is made in it, so nothing that was checked can change later. */
    private Path enter(Path folder) throws IOException, SetupException {
        Path path = folder.getParent() == null ? folder : enter(folder.getParent()).resolve(folder.getFileName());
        try {
            if (!Files.exists(path, NOFOLLOW_LINKS))
                Files.createDirectory(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (FileAlreadyExistsException madeMeanwhile) {
            // It is checked like any other.
        }
        int owner = owner(path), mode = mode(path);
        if (owner != user && owner != 0 && owner != ownerOfRoot) throw ofAnotherUser(path);
        if (Files.isSymbolicLink(path)) return enter(path.toRealPath());
        if (!Files.isDirectory(path)) throw new SetupException(path + " is not a folder");
        boolean isShared = (mode & OTHERS_WRITE) != 0 || (mode & GROUP_WRITES) != 0 && !hasOwnersGroup(path);
        if (isShared && (mode & STICKY) == 0)
            throw new SetupException("other users may replace what is in " + path +
                                     "; stop that with \"chmod go-w\" or \"chmod +t\"");
        return path.normalize();
    }

    /** Many systems give each user a group of their own, under the user's name, and let it write to their folders. */
    private static boolean hasOwnersGroup(Path path) throws IOException {
        PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class);
        String name = attributes.owner().getName();
        return name.equals(attributes.group().getName()) && !name.matches("-?\\d+|root");
    }

    private static SetupException ofAnotherUser(Path path) throws IOException {
        return new SetupException(path + " belongs to another user (" + Files.getOwner(path, NOFOLLOW_LINKS).getName() +
                                  "), so its files are not trusted");
    }
}
