#include "collect/jit/log_files.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/os/host.h"
#include "collect/program/inbox.h"
#include "formats/spool_layout.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 128 << 10, DISCARD_STEP = 4 << 20, FILE_LIMIT = 256 };

struct log_file {
    int fd;
    uint64_t consumed, discarded;
    struct compile_log parser;
};

struct log_files {
    VECTOR(struct log_file *) open; /* The main log is the first. */
    log_listener *listen;
    void *context;
};

static void hear(void *context, const struct log_event *event);

static void add_file(struct log_files *files, int fd)
{
    struct log_file file = {.fd = fd, .parser = {.listen = hear, .context = files}};
    vector_push(&files->open, memory_copy(&file, sizeof file));
}

/* The program may name any file, so only one that looks like such a log, and is its own, is taken. */
static void take_thread_file(struct log_files *files, const char *path)
{
    if (files->open.count >= FILE_LIMIT || !text_matches(THREAD_LOG_PREFIX "*_pid*.log", path_base(path)) ||
        *path != '/')
        return;
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat main_log, status;
    if (folder_fd < 0 || fstat(files->open.items[0]->fd, &main_log) ||
        fstatat(folder_fd, path_base(path), &status, AT_SYMLINK_NOFOLLOW) || status.st_uid != main_log.st_uid)
        return;
    int fd = inbox_take(folder_fd, path_base(path));
    if (fd >= 0)
        add_file(files, fd);
}

static void hear(void *context, const struct log_event *event)
{
    struct log_files *files = context;
    if (event->kind == LOG_THREAD_FILE)
        take_thread_file(files, event->text);
    else
        files->listen(files->context, event);
}

struct log_files *log_files_new(int fd, log_listener *listen, void *context)
{
    struct log_files *files = memory_copy(&(struct log_files){.listen = listen, .context = context}, sizeof *files);
    add_file(files, fd);
    return files;
}

static void follow(struct log_file *file, size_t limit, uint8_t *piece)
{
    ssize_t size;
    for (size_t done = 0; done < limit && (size = read(file->fd, piece, READ_SIZE)) > 0; done += (size_t)size) {
        compile_log_feed(&file->parser, (struct bytes){.data = piece, .size = (size_t)size});
        file->consumed += (size_t)size;
    }
    if (file->consumed - file->discarded >= DISCARD_STEP)
        host_discard_front(file->fd, file->discarded = file->consumed);
}

void log_files_read(struct log_files *files, size_t limit)
{
    AUTO_FREE uint8_t *piece = memory_resize(NULL, READ_SIZE, 1);
    /* Reading the main log adds to the list. */
    for (size_t i = 0; i < files->open.count; i++)
        follow(files->open.items[i], limit, piece);
}

void log_files_free(struct log_files *files)
{
    if (!files)
        return;
    vector_each (file, &files->open) {
        file_close(&(*file)->fd);
        compile_log_free(&(*file)->parser);
        free(*file);
    }
    vector_free(&files->open);
    free(files);
}
