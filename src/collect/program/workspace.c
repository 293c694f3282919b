#include "collect/program/workspace.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/os/host.h"
#include "collect/os/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define AWKWARD_IN_OPTIONS " \t\n\"'=,:"
#define PREFIX "hotasm-run-"

/* A workspace is locked within moments of being made. */
enum { ABANDONED_SECONDS = 10 };

static int open_folder(int parent_fd, const char *name)
{
    return openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Calls `visit` for each name in a folder. */
static void each_entry(int fd, void (*visit)(int fd, const char *name, bool keep_agents), bool keep_agents)
{
    int own = open_folder(fd, ".");
    DIR *folder = own < 0 ? NULL : fdopendir(own);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            visit(fd, entry->d_name, keep_agents);
    closedir(folder);
}

static void remove_entry(int fd, const char *name, bool keep_agents)
{
    if (!(keep_agents && text_ends_with(name, HOTASM_LIBRARY_SUFFIX)) && unlinkat(fd, name, 0))
        unlinkat(fd, name, AT_REMOVEDIR);
}

static bool is_ours(int fd, struct stat *status)
{
    return fstat(fd, status) == 0 && status->st_uid == geteuid();
}

/* This goes no deeper than the inbox, because others may have put anything there. */
static void remove_with_contents(int fd, const char *name, bool keep_agents)
{
    AUTO_CLOSE int inner = open_folder(fd, name);
    struct stat status;
    if (inner >= 0 && is_ours(inner, &status))
        each_entry(inner, remove_entry, false);
    remove_entry(fd, name, keep_agents);
}

static void remove_if_abandoned(int parent_fd, const char *name, bool keep_agents)
{
    AUTO_CLOSE int fd = text_starts_with(name, PREFIX) ? open_folder(parent_fd, name) : -1;
    struct stat status;
    if (fd < 0 || !is_ours(fd, &status) || status.st_mode & (S_IWGRP | S_IWOTH) ||
        time(NULL) - status.st_mtime < ABANDONED_SECONDS || flock(fd, LOCK_EX | LOCK_NB))
        return;
    each_entry(fd, remove_with_contents, keep_agents);
    unlinkat(parent_fd, name, AT_REMOVEDIR);
}

/* Makes and locks a folder with a name that cannot be guessed, and adds that name to *path. */
static int make_folder(int parent_fd, const char *parent, const char *prefix, char **path)
{
    uint64_t random = 0;
    int failure = getentropy(&random, sizeof random);
    *path = string_format("%s/%s%016" PRIx64, parent, prefix, random);
    AUTO_CLOSE int fd =
        failure || mkdirat(parent_fd, path_base(*path), 0700) ? -1 : open_folder(parent_fd, path_base(*path));
    struct stat status;
    return fd >= 0 && is_ours(fd, &status) && flock(fd, LOCK_EX | LOCK_NB) == 0 ? file_take(&fd) : -1;
}

/* Takes over `parent_fd`. */
static int create_in(struct workspace *workspace, int parent_fd, const char *parent)
{
    if (parent_fd < 0)
        return errno;
    each_entry(parent_fd, remove_if_abandoned, true);
    *workspace = (struct workspace){.parent_fd = parent_fd, .inbox_fd = -1};
    workspace->fd = make_folder(parent_fd, parent, PREFIX, &workspace->path);
    /* Agents take the inbox's lock as the sign that we are still here. */
    if (workspace->fd >= 0)
        workspace->inbox_fd = make_folder(workspace->fd, workspace->path, "", &workspace->inbox);
    if (workspace->inbox_fd < 0) {
        int failure = errno;
        workspace_remove(workspace);
        return failure;
    }
    if (geteuid() == 0) {
        /* The outer folder cannot be listed, so only a program that was told the inbox's name finds it. */
        fchmod(workspace->fd, 0711);
        fchmod(workspace->inbox_fd, 01777);
    }
    return 0;
}

struct error *workspace_create(struct workspace *workspace)
{
    const char *base = getenv("TMPDIR");
    base = base && *base == '/' && !strpbrk(base, AWKWARD_IN_OPTIONS) && access(base, W_OK | X_OK) == 0 ? base : "/tmp";
    int failure = create_in(workspace, open(base, O_RDONLY | O_DIRECTORY | O_CLOEXEC), base);
    return failure ? error_advice(error_system(failure, "cannot create a folder in %s", base),
                                  "set TMPDIR to one that you may write to")
                   : NULL;
}

struct error *workspace_create_for(struct workspace *workspace, pid_t pid)
{
    int failure = create_in(workspace, process_open_temporary_folder(pid), "/tmp");
    if (failure)
        return error_advice(error_system(failure, "cannot create a folder in its /tmp"),
                            "give it a /tmp that may be written");
    workspace->attached_pid = pid;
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

static int copy_file(const char *from, int folder_fd, const char *name)
{
    AUTO_CLOSE int original = file_open_regular(from);
    AUTO_CLOSE int copy = original < 0 ? -1 : openat(folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    AUTO(buffer_free) struct buffer contents = {0};
    int failure = copy < 0 || fchmod(copy, 0755) ? errno : file_read_some(original, SIZE_MAX, &contents);
    return failure ? failure : file_write_all(copy, contents.data, contents.size);
}

struct error *workspace_offer_agent(const struct workspace *workspace, const char *file_name, char **path)
{
    AUTO_FREE char *installed = host_installed_path("lib/hotasm", file_name);
    if (access(installed, R_OK))
        return error_advice(error_system(errno, "cannot read %s", installed),
                            "keep lib/hotasm beside hotasm's bin folder");
    bool is_usable = workspace->attached_pid ? process_sees_file(workspace->attached_pid, installed)
                                             : !strpbrk(installed, AWKWARD_IN_OPTIONS);
    bool may_copy = host_may_execute_in(workspace->fd);
    if (is_usable && (geteuid() != 0 || everyone_may_read(installed) || !may_copy)) {
        *path = TAKE(installed);
        return NULL;
    }
    int failure = may_copy ? copy_file(installed, workspace->fd, file_name) : EPERM;
    if (failure)
        return error_advice(error_system(failure, "cannot load a copy of %s from %s", file_name, workspace->path),
                            "the temporary folder needs room, and must not be mounted noexec");
    *path = string_format("%s/%s", workspace->path, file_name);
    return NULL;
}

void workspace_dismiss_agents(const struct workspace *workspace)
{
    if (workspace->inbox)
        flock(workspace->inbox_fd, LOCK_UN);
}

void workspace_remove(struct workspace *workspace)
{
    if (workspace->path) {
        each_entry(workspace->fd, remove_with_contents, workspace->keep_agents);
        unlinkat(workspace->parent_fd, path_base(workspace->path), AT_REMOVEDIR);
        file_close(&workspace->inbox_fd);
        file_close(&workspace->fd);
        file_close(&workspace->parent_fd);
    }
    free(workspace->path);
    free(workspace->inbox);
    *workspace = (struct workspace){0};
}
