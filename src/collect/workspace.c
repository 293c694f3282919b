#include "collect/workspace.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define AWKWARD_IN_OPTIONS " \t\n\"'=,:"

struct error *workspace_create(struct workspace *workspace)
{
    const char *base = getenv("TMPDIR");
    base = base && *base == '/' && !strpbrk(base, AWKWARD_IN_OPTIONS) && access(base, W_OK | X_OK) == 0 ? base : "/tmp";
    AUTO_FREE char *path = string_format("%s/hotasm-XXXXXX", base);
    if (!mkdtemp(path))
        return error_advice(error_system(errno, "cannot create a folder in %s", base),
                            "set TMPDIR to one that you may write to");
    *workspace = (struct workspace){.inbox = string_format("%s/XXXXXX", path), .inbox_fd = -1};
    workspace->path = TAKE(path);
    if (mkdtemp(workspace->inbox))
        workspace->inbox_fd = open(workspace->inbox, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Agents take the lock as the sign that we are still here. */
    if (workspace->inbox_fd < 0 || flock(workspace->inbox_fd, LOCK_EX | LOCK_NB))
        return error_advice(error_system(errno, "cannot set up %s", workspace->path), "set TMPDIR to another folder");
    if (geteuid() == 0) {
        /* The outer folder cannot be listed, so only a program that was told the inbox's name finds it. */
        chmod(workspace->path, 0711);
        fchmod(workspace->inbox_fd, 01777);
    }
    return NULL;
}

static bool everyone_may_read(const char *path)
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

static int copy_file(const char *from, const char *to)
{
    AUTO_CLOSE int source = file_open_regular(from);
    AUTO_CLOSE int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    AUTO(buffer_free) struct buffer contents = {0};
    int failure = target < 0 || fchmod(target, 0755) ? errno : file_read_some(source, SIZE_MAX, &contents);
    return failure ? failure : file_write_all(target, contents.data, contents.size);
}

struct error *workspace_offer_agent(const struct workspace *workspace, const char *file_name, char **path)
{
    AUTO_FREE char *prefix = host_install_prefix();
    AUTO_FREE char *installed = string_format("%s/lib/hotasm/%s", prefix, file_name);
    if (access(installed, R_OK))
        return error_advice(error_system(errno, "cannot read %s", installed),
                            "keep lib/hotasm beside hotasm's bin folder");
    bool is_awkward = strpbrk(installed, AWKWARD_IN_OPTIONS), may_copy = host_may_execute_in(workspace->path);
    if (!is_awkward && (geteuid() != 0 || everyone_may_read(installed) || !may_copy)) {
        *path = TAKE(installed);
        return NULL;
    }
    AUTO_FREE char *copy = string_format("%s/%s", workspace->path, file_name);
    int failure = may_copy ? copy_file(installed, copy) : EPERM;
    if (failure)
        return error_advice(error_system(failure, "cannot load a copy of %s from %s", file_name, workspace->path),
                            "set TMPDIR to a folder with room that is not mounted noexec");
    *path = TAKE(copy);
    return NULL;
}

void workspace_dismiss_agents(const struct workspace *workspace)
{
    if (workspace->path)
        flock(workspace->inbox_fd, LOCK_UN);
}

/* One level only, and by descriptor: others may have put anything there. */
static void empty_folder(int fd, bool keep_agents)
{
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!(keep_agents && text_ends_with(entry->d_name, ".so")) && unlinkat(fd, entry->d_name, 0))
            unlinkat(fd, entry->d_name, AT_REMOVEDIR);
    closedir(folder);
}

void workspace_remove(struct workspace *workspace)
{
    if (workspace->path) {
        empty_folder(workspace->inbox_fd, false);
        empty_folder(open(workspace->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), workspace->keep_agents);
        rmdir(workspace->path);
    }
    free(workspace->path);
    free(workspace->inbox);
    *workspace = (struct workspace){0};
}
