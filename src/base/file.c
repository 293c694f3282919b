#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 256 * 1024, SMALL_FILE_LIMIT = 64 * 1024 * 1024 };

void file_close(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

int file_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

int file_open_regular(const char *path)
{
    /* Merely opening a device can have effects, so look first; the path may change, so look again. */
    struct stat status;
    if (stat(path, &status))
        return -1;
    errno = EINVAL;
    if (!S_ISREG(status.st_mode))
        return -1;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode) ? file_take(&fd) : -1;
}

int file_pipe(int ends[2], int flags)
{
    if (pipe(ends))
        return errno;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, flags);
    }
    return 0;
}

int file_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += (size_t)MAX(written, 0);
    }
    return 0;
}

bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(got, 0);
    }
    return true;
}

int file_read_some(int fd, size_t limit, struct buffer *contents)
{
    while (limit) {
        size_t step = MIN(limit, MIN(MAX(contents->capacity, 4096), READ_STEP));
        ssize_t got = read(fd, buffer_reserve(contents, step), step);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return errno;
        contents->size += (size_t)MAX(got, 0);
        limit -= (size_t)MAX(got, 0);
    }
    return 0;
}

char *file_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = string_vformat(format, arguments);
    va_end(arguments);
    AUTO_CLOSE int fd = file_open_regular(path);
    struct buffer contents = {0};
    if (fd < 0 || file_read_some(fd, SMALL_FILE_LIMIT, &contents)) {
        buffer_free(&contents);
        return NULL;
    }
    while (contents.size && isspace(contents.data[contents.size - 1]))
        contents.size--;
    return buffer_text(&contents);
}

long long file_number(const char *path, long long fallback)
{
    AUTO_FREE char *text = file_text("%s", path);
    char *end = text;
    long long number = text ? strtoll(text, &end, 0) : 0;
    return end == text ? fallback : number;
}

char *path_find_program(const char *name)
{
    const char *folders = getenv("PATH");
    folders = folders ? folders : "/bin:/usr/bin";
    if (strchr(name, '/'))
        return string_copy(name);
    for (size_t length;; folders += length + 1) {
        length = strcspn(folders, ":");
        AUTO_FREE char *path = string_format("%.*s%s%s", (int)length, folders, length ? "/" : "", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return TAKE(path);
        if (!folders[length])
            return NULL;
    }
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    int length = (int)(path_base(path) - path);
    return length ? string_format("%.*s", MAX(length - 1, 1), path) : string_copy(".");
}
