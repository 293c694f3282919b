#include "base/output_file.h"

#include "base/file.h"
#include "base/text.h"
#include "base/working_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_STEP = 1 << 20 };

static struct error *cannot_write(int number, const char *path)
{
    struct error *error = error_system(number, "cannot write \"%s\"", path);
    if (number == ENOENT)
        return error_advice(error, "create its folder, or choose another path");
    if (number == ENOSPC || number == EDQUOT || number == EMFILE || number == EFBIG)
        return error;
    return error_advice(error, "choose the path of a file that you may write");
}

static int open_directly(struct output_file *file)
{
    file->fd = open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_APPEND);
    return file->fd < 0 ? errno : 0;
}

static int open_temporary(struct output_file *file)
{
    AUTO_FREE char *folder = path_folder(file->path);
    AUTO_FREE char *temporary = string_format("%s/.hotasm-XXXXXX", folder);
    file->fd = mkostemp(temporary, O_CLOEXEC);
    if (file->fd < 0)
        return errno;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(file->fd, file->mode & ~mask);
    file->temporary = TAKE(temporary);
    return 0;
}

/* Both renames must be known to work before a long run. What a run under sudo left behind is no obstacle. */
static int check_replaceable(const struct output_file *file, const struct stat *present)
{
    AUTO_FREE char *folder = path_folder(file->path);
    AUTO_FREE char *old = string_format("%s.old", file->path);
    struct stat around, older;
    bool is_guarded =
        stat(folder, &around) || (around.st_mode & S_ISVTX && geteuid() != 0 && around.st_uid != geteuid());
    if ((!file->keeps_old || file->is_stream || present->st_uid == geteuid()) && access(file->path, W_OK))
        return errno;
    if (file->is_stream)
        return 0;
    bool has_old = file->keeps_old && lstat(old, &older) == 0;
    if (has_old && S_ISDIR(older.st_mode))
        return EISDIR;
    return is_guarded && (present->st_uid != geteuid() || (has_old && older.st_uid != geteuid())) ? EACCES : 0;
}

struct error *output_file_create(struct output_file *file, const char *path, mode_t mode, bool keep_old)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int failure = exists || (errno == ENOENT && *path) ? 0 : errno;
    *file = (struct output_file){
        .fd = -1, .mode = mode, .is_stream = exists && !S_ISREG(status.st_mode), .keeps_old = keep_old};
    /* /dev/stdout may lead to a file that the shell has opened for us and for others. */
    file->is_stream |= strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
    file->path = exists && !file->is_stream ? realpath(path, NULL) : NULL;
    if (!file->path)
        file->path = working_folder_anchor(path);
    if (!failure && exists)
        failure = check_replaceable(file, &status);
    if (failure)
        return cannot_write(failure, path);
    failure = file->is_stream ? open_directly(file) : open_temporary(file);
    if (failure == EACCES && exists && !file->is_stream)
        return error_advice(error_system(failure, "cannot replace \"%s\"", path),
                            "choose a folder that you may write to");
    return failure ? cannot_write(failure, path) : NULL;
}

static void discard(struct output_file *file)
{
    if (file->path)
        file_close(&file->fd);
    if (file->temporary)
        unlink(file->temporary);
    free(TAKE(file->temporary));
}

struct error *output_file_reserve(struct output_file *file, const char *path, mode_t mode)
{
    /* A FIFO's reader may come later. A descriptor that we were given, as /dev/fd/3 is, will be closed by then. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode) && !text_starts_with(path, "/dev/std") &&
        !strstr(path, "/fd/")) {
        *file = (struct output_file){.fd = -1, .path = working_folder_anchor(path), .is_stream = true};
        return NULL;
    }
    TRY(output_file_create(file, path, mode, false));
    if (!file->is_stream)
        discard(file);
    return NULL;
}

/* A failure shows when a file is made there. */
static void make_folders_above(const char *path)
{
    AUTO_FREE char *above = string_copy(path);
    for (char *slash = above; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(above, 0777);
    }
}

struct error *output_file_resume(struct output_file *file)
{
    if (file->fd >= 0)
        return NULL;
    int failure = file->is_stream ? open_directly(file) : open_temporary(file);
    if (failure == ENOENT && !file->is_stream) {
        make_folders_above(file->path);
        failure = open_temporary(file);
    }
    return failure ? cannot_write(failure, file->path) : NULL;
}

static struct error *take_name(struct output_file *file)
{
    if (!file->temporary)
        return NULL;
    struct stat present;
    if (lstat(file->path, &present) == 0 && S_ISDIR(present.st_mode))
        return cannot_write(EISDIR, file->path);
    AUTO_FREE char *old = string_format("%s.old", file->path);
    if (file->keeps_old && rename(file->path, old) && errno != ENOENT)
        return error_advice(error_system(errno, "cannot keep the previous \"%s\" as \"%s\"", file->path, old),
                            "move one of them away, or choose another path");
    if (rename(file->temporary, file->path))
        return cannot_write(errno, file->path);
    free(TAKE(file->temporary));
    return NULL;
}

struct error *output_file_commit(struct output_file *file)
{
    if (file->is_provisional)
        file_close(&file->displaced_fd);
    file->is_provisional = false;
    return take_name(file);
}

struct error *output_file_commit_provisionally(struct output_file *file)
{
    if (!file->temporary)
        return NULL;
    AUTO_FREE char *displaced = string_format("%s%s", file->path, file->keeps_old ? ".old" : "");
    file->displaces_previous = access(file->path, F_OK) == 0;
    AUTO_CLOSE int displaced_fd = file->displaces_previous ? file_open_regular(displaced) : -1;
    if (file->displaces_previous && displaced_fd < 0 && errno != ENOENT)
        return NULL;
    TRY(take_name(file));
    file->is_provisional = true;
    file->displaced_fd = file_take(&displaced_fd);
    return NULL;
}

static int copy_contents(int from, int to)
{
    AUTO_FREE uint8_t *bytes = memory_resize(NULL, COPY_STEP, 1);
    int failure = 0;
    ssize_t size;
    for (off_t at = 0; !failure && (size = pread(from, bytes, COPY_STEP, at)) != 0; at += size)
        failure = size < 0 ? errno : file_write_all(to, bytes, (size_t)size);
    return failure;
}

/* A file that has no name cannot be given one, so it is copied. No symbolic link at `path` is followed. */
static struct error *commit_copy(int original_fd, const char *path, bool keep_old)
{
    struct stat original;
    if (fstat(original_fd, &original))
        return cannot_write(errno, path);
    AUTO_FREE char *own_path = string_copy(path);
    AUTO(discard)
    struct output_file copy = {.fd = -1, .path = own_path, .mode = original.st_mode & 0777, .keeps_old = keep_old};
    TRY(output_file_resume(&copy));
    int failure = copy_contents(original_fd, copy.fd);
    if (failure)
        return cannot_write(failure, path);
    (void)!fchown(copy.fd, original.st_uid, original.st_gid);
    futimens(copy.fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, original.st_mtim});
    return take_name(&copy);
}

struct error *output_file_put_back(const struct output_file *file)
{
    struct stat ours, named;
    if (!file->path || file->is_stream || file->temporary || file->is_provisional || fstat(file->fd, &ours) ||
        (stat(file->path, &named) == 0 && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino))
        return NULL;
    return error_context(commit_copy(file->fd, file->path, file->keeps_old),
                         "\"%s\" was deleted or moved during the run, and cannot be put back", path_base(file->path));
}

static void withdraw(struct output_file *file)
{
    AUTO_FREE char *displaced = string_format("%s%s", file->path, file->keeps_old ? ".old" : "");
    if (file->keeps_old && file->displaces_previous)
        rename(displaced, file->path);
    else
        unlink(file->path);
    if (file->displaced_fd >= 0)
        error_free(commit_copy(file->displaced_fd, displaced, false));
    file_close(&file->displaced_fd);
}

void output_file_close(struct output_file *file)
{
    if (file->is_provisional)
        withdraw(file);
    discard(file);
    free(file->path);
    *file = (struct output_file){0};
}
