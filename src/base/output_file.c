#include "base/output_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *cannot_write(int number, const char *path)
{
    struct error *error = error_system(number, "cannot write \"%s\"", path);
    if (number == ENOENT)
        return error_advice(error, "create its folder, or choose another path");
    if (number == ENOSPC || number == EDQUOT || number == EMFILE)
        return error;
    return error_advice(error, "choose the path of a file that you may write");
}

static int open_directly(struct output_file *file, int flags)
{
    file->fd = open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags);
    return file->fd < 0 ? errno : 0;
}

static int open_temporary(struct output_file *file, mode_t mode)
{
    AUTO_FREE char *folder = path_folder(file->path);
    AUTO_FREE char *temporary = string_format("%s/.hotasm-XXXXXX", folder);
    file->fd = mkostemp(temporary, O_CLOEXEC);
    if (file->fd < 0)
        return errno;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(file->fd, mode & ~mask);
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
    *file = (struct output_file){.fd = -1, .is_stream = exists && !S_ISREG(status.st_mode), .keeps_old = keep_old};
    /* /dev/stdout may lead to a file that the shell has opened for us and for others. */
    file->is_stream |= strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
    file->path = exists && !file->is_stream ? realpath(path, NULL) : NULL;
    if (!file->path)
        file->path = string_copy(path);
    if (!failure && exists)
        failure = check_replaceable(file, &status);
    if (!failure)
        failure = file->is_stream ? open_directly(file, O_APPEND) : open_temporary(file, mode);
    return failure ? cannot_write(failure, path) : NULL;
}

struct error *output_file_commit(struct output_file *file)
{
    if (!file->temporary)
        return NULL;
    AUTO_FREE char *old = string_format("%s.old", file->path);
    if (file->keeps_old && rename(file->path, old) && errno != ENOENT)
        return error_advice(error_system(errno, "cannot keep the previous \"%s\" as \"%s\"", file->path, old),
                            "move one of them away, or choose another path");
    if (rename(file->temporary, file->path))
        return cannot_write(errno, file->path);
    free(TAKE(file->temporary));
    return NULL;
}

void output_file_close(struct output_file *file)
{
    if (file->path)
        file_close(&file->fd);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct output_file){0};
}
