#include "cli/destination.h"

#include "base/file.h"
#include "cli/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

bool destination_is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

struct error *destination_open(struct destination *destination, const char *path)
{
    return destination_is_standard_output(path) ? NULL : output_file_create(&destination->file, path, 0666, false);
}

struct error *destination_reserve(struct destination *destination, const char *path)
{
    return destination_is_standard_output(path) ? NULL : output_file_reserve(&destination->file, path, 0666);
}

struct error *destination_resume(struct destination *destination)
{
    return destination->file.path ? output_file_resume(&destination->file) : NULL;
}

static int descriptor_of(const struct destination *destination)
{
    return destination->file.path ? destination->file.fd : STDOUT_FILENO;
}

bool destination_is_terminal(const struct destination *destination)
{
    return isatty(descriptor_of(destination));
}

bool destination_wants_colour(const struct destination *destination)
{
    return terminal_wants_colour(descriptor_of(destination));
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

struct error *destination_check_differs(const char *output, const char *input)
{
    if (destination_is_standard_output(output))
        return NULL;
    AUTO_FREE char *output_folder = path_folder(output);
    AUTO_FREE char *input_folder = path_folder(input);
    if (same_file(output, input) ||
        (same_file(output_folder, input_folder) && strcmp(path_base(output), path_base(input)) == 0))
        return error_new("-o \"%s\" would overwrite the recording; give the report another name", output);
    return NULL;
}

/* A program that shares our standard output may have made it non-blocking. */
static int write_patiently(int fd, struct bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, bytes.data + done, bytes.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

struct error *destination_write_part(struct destination *destination, struct bytes part)
{
    struct output_file *file = &destination->file;
    /* While a program runs, the signal is caught already, and must still be passed on. */
    struct sigaction on_size_limit;
    if (sigaction(SIGXFSZ, NULL, &on_size_limit) == 0 && on_size_limit.sa_handler == SIG_DFL)
        signal(SIGXFSZ, SIG_IGN);
    int failure = write_patiently(descriptor_of(destination), part);
    if (failure)
        return file->path ? error_system(failure, "cannot write \"%s\"", file->path)
                          : error_system(failure, "cannot write to standard output");
    return NULL;
}

struct error *destination_write(struct destination *destination, struct bytes result)
{
    TRY(destination_write_part(destination, result));
    return output_file_commit(&destination->file);
}

void destination_close(struct destination *destination)
{
    output_file_close(&destination->file);
}
