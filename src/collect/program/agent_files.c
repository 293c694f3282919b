#include "collect/program/agent_files.h"

#include "base/file.h"
#include "base/map.h"
#include "collect/os/host.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct error *agent_files_check(const char *file_name)
{
    AUTO_FREE char *installed = host_installed_path("lib/hotasm", file_name);
    if (access(installed, R_OK) == 0)
        return NULL;
    int failure = errno;
    return error_advice(error_system(failure, "cannot read %s", installed),
                        failure == EACCES ? "make it readable" : "keep lib/hotasm beside hotasm's bin folder");
}

bool agent_files_are_public(const char *path)
{
    AUTO_FREE char *at = string_copy(path);
    struct stat status;
    for (mode_t needed = S_IROTH; *at; needed = S_IXOTH) {
        if (stat(at, &status) || !(status.st_mode & needed))
            return false;
        at[path_base(at) - at - 1] = 0;
    }
    return true;
}

static int read_whole(const char *path, struct buffer *contents)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    return fd < 0 ? errno : file_read_some(fd, SIZE_MAX, contents);
}

int agent_files_copy(const char *installed, int folder_fd, const char *name)
{
    AUTO(buffer_free) struct buffer contents = {0};
    int failure = read_whole(installed, &contents);
    if (failure)
        return failure;
    AUTO_CLOSE int copy = openat(folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        return errno;
    failure = fchmod(copy, 0755) ? errno : file_write_all(copy, contents.data, contents.size);
    if (failure)
        unlinkat(folder_fd, name, 0);
    return failure;
}

/* Root's programs may become other users, who cannot enter root's home. */
static char *cache_folder(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (geteuid() == 0)
        return string_copy("/var/cache");
    if (chosen && *chosen == '/')
        return string_copy(chosen);
    return home && *home == '/' ? string_format("%s/.cache", home) : NULL;
}

/* Opens a folder that only we may write to, and makes it if need be, whatever the umask. */
static int open_own_folder(int parent_fd, const char *name)
{
    bool is_new = mkdirat(parent_fd, name, 0700) == 0;
    AUTO_CLOSE int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) || status.st_uid != geteuid() || status.st_mode & S_IWOTH)
        return -1;
    return is_new && fchmod(fd, 0755) ? -1 : file_take(&fd);
}

static char *copy_to_cache(const char *installed)
{
    AUTO_FREE char *cache = cache_folder();
    AUTO(buffer_free) struct buffer contents = {0};
    if (!cache || strpbrk(cache, AWKWARD_IN_OPTIONS) || read_whole(installed, &contents) || !contents.data)
        return NULL;
    AUTO_FREE char *build = string_format("agent-%016" PRIx64, hash_bytes(contents.data, contents.size));
    const char *name = path_base(installed);
    AUTO_FREE char *path = string_format("%s/hotasm/%s/%s", cache, build, name);
    mkdir(cache, geteuid() == 0 ? 0755 : 0700);
    AUTO_CLOSE int cache_fd = open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int own_fd = cache_fd >= 0 && host_may_execute_in(cache_fd) ? open_own_folder(cache_fd, "hotasm") : -1;
    AUTO_CLOSE int build_fd = own_fd < 0 ? -1 : open_own_folder(own_fd, build);
    if (build_fd < 0)
        return NULL;
    AUTO(buffer_free) struct buffer cached = {0};
    if (read_whole(path, &cached) || !cached.data || cached.size != contents.size ||
        memcmp(cached.data, contents.data, contents.size) != 0) {
        /* Another run may be loading it just now, so it appears whole or not at all. */
        AUTO_FREE char *unfinished = string_format("unfinished-%d", getpid());
        unlinkat(build_fd, unfinished, 0);
        if (agent_files_copy(installed, build_fd, unfinished) || renameat(build_fd, unfinished, build_fd, name))
            return NULL;
    }
    return geteuid() != 0 || agent_files_are_public(path) ? TAKE(path) : NULL;
}

char *agent_files_lasting_path(const char *file_name)
{
    AUTO_FREE char *installed = host_installed_path("lib/hotasm", file_name);
    bool is_usable = !strpbrk(installed, AWKWARD_IN_OPTIONS);
    char *copy = is_usable && (geteuid() != 0 || agent_files_are_public(installed)) ? NULL : copy_to_cache(installed);
    return copy || !is_usable ? copy : TAKE(installed);
}
