#include "collect/program/workspace.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/os/host.h"
#include "collect/os/process.h"
#include "collect/program/agent_files.h"
#include "collect/program/notices.h"
#include "formats/hook_layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "hotasm-run-"

/* A workspace is locked within moments of being made. */
enum { ABANDONED_SECONDS = 10 };

/* With less room than this, not even a JVM's stubs could be described. */
enum { LEAST_ROOM = 128 << 10 };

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

static bool is_full(const char *folder)
{
    AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return host_disk_room(fd).bytes < LEAST_ROOM;
}

static int create_at(struct workspace *workspace, const char *folder)
{
    return create_in(workspace, open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), folder);
}

struct error *workspace_create(struct workspace *workspace)
{
    const char *chosen = getenv("TMPDIR");
    bool is_chosen = chosen && *chosen == '/' && !strpbrk(chosen, AWKWARD_IN_OPTIONS) && !text_equal(chosen, "/tmp");
    int refusal = !is_chosen ? 0 : is_full(chosen) ? ENOSPC : create_at(workspace, chosen);
    if (is_chosen && !refusal)
        return NULL;
    int failure = create_at(workspace, "/tmp");
    /* A folder with no room still serves a native program under perf. */
    bool stays = failure && refusal == ENOSPC && create_at(workspace, chosen) == 0;
    if (failure && !stays) {
        struct error *error = refusal ? error_system(failure, "cannot create a folder in TMPDIR, %s (%s), or in /tmp",
                                                     chosen, strerror(refusal))
                                      : error_system(failure, "cannot create a folder in /tmp");
        return error_advice(error, "set TMPDIR to a folder with room that you may write to, by a full path without "
                                   "spaces or punctuation");
    }
    if (stays || is_full("/tmp"))
        workspace->warning = string_format("The temporary folder %s is full, so the timer sampler, marks and the names "
                                           "of generated code may all fail. Set TMPDIR to a folder with room.",
                                           stays ? chosen : "/tmp");
    else if (refusal)
        workspace->warning = string_format("TMPDIR, %s, %s (%s), so hotasm kept its own files in /tmp.", chosen,
                                           refusal == ENOSPC ? "is full" : "cannot be written", strerror(refusal));
    return NULL;
}

struct error *workspace_create_for(struct workspace *workspace, pid_t pid)
{
    int failure = create_in(workspace, process_open_temporary_folder(pid), "/tmp");
    if (failure)
        return error_advice(error_system(failure, "cannot create a folder in its /tmp"),
                            failure == ENOSPC ? "make room there" : "give it a /tmp that may be written");
    workspace->attached_pid = pid;
    return NULL;
}

void workspace_tell_outer_run(void)
{
    const char *hook = getenv(HOOK_VARIABLE), *marks = getenv("HOTASM_MARKS");
    AUTO_FREE char *inbox = hook    ? string_format("%.*s", (int)strcspn(hook, ":"), hook)
                            : marks ? path_folder(marks)
                                    : NULL;
    AUTO_CLOSE int fd = inbox && strstr(inbox, "/" PREFIX) ? open(inbox, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd >= 0)
        notices_leave(fd, NOTICE_NESTED_RUN);
}

struct error *workspace_offer_agent(const struct workspace *workspace, const char *file_name, char **path)
{
    TRY(agent_files_check(file_name));
    AUTO_FREE char *installed = host_installed_path("lib/hotasm", file_name);
    pid_t attached = workspace->attached_pid;
    if (!attached)
        workspace_tell_outer_run();
    bool is_usable = attached && process_sees_file(attached, installed);
    if (is_usable && (geteuid() != 0 || agent_files_are_public(installed)))
        *path = TAKE(installed);
    else
        *path = attached ? NULL : agent_files_lasting_path(file_name);
    if (*path)
        return NULL;
    int failure = host_may_execute_in(workspace->fd) ? agent_files_copy(installed, workspace->fd, file_name) : EPERM;
    if (!failure || failure == EEXIST)
        *path = string_format("%s/%s", workspace->path, file_name);
    else if (is_usable)
        *path = TAKE(installed);
    else
        return error_advice(error_system(failure, "cannot load a copy of %s from %s", file_name, workspace->path),
                            failure == EPERM ? "the temporary folder must not be mounted noexec"
                                             : "the temporary folder needs room");
    return NULL;
}

bool workspace_was_deleted(const struct workspace *workspace)
{
    if (!workspace->inbox)
        return false;
    AUTO_FREE char *path = string_format("%s/%s", path_base(workspace->path), path_base(workspace->inbox));
    return faccessat(workspace->parent_fd, path, F_OK, 0) && errno == ENOENT;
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
    free(workspace->warning);
    *workspace = (struct workspace){0};
}
