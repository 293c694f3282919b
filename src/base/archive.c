#include "base/archive.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/text.h"
#include "base/vector.h"

#include <minizip/unzip.h>
#include <unistd.h>

enum { NAME_SIZE = 1024, READ_SIZE = 64 << 10, WINDOW_SIZE = 16 << 10 };

struct entry {
    const char *name;
    unz64_file_pos position;
};

/* minizip reads a directory byte by byte, and seeks for each entry. Through stdio, that takes most of a report. */
struct window {
    int fd;
    uint64_t position, start, size;
    uint8_t bytes[WINDOW_SIZE];
};

struct archive {
    struct window window;
    unzFile file;
    VECTOR(struct entry) entries;
    struct map numbers; /* The key is the hash of a name, and whether that name is without its first folder. */
    struct arena arena;
};

static void *window_open(void *window, const void *path, int mode)
{
    return window;
}

static uLong window_read(void *unused, void *stream, void *out, uLong size)
{
    struct window *window = stream;
    for (uLong done = 0; done < size; done++, window->position++) {
        if (window->position - window->start >= window->size) {
            ssize_t got = pread(window->fd, window->bytes, WINDOW_SIZE, (off_t)window->position);
            if (got <= 0)
                return done;
            window->start = window->position;
            window->size = (uint64_t)got;
        }
        ((uint8_t *)out)[done] = window->bytes[window->position - window->start];
    }
    return size;
}

static ZPOS64_T window_tell(void *unused, void *stream)
{
    return ((struct window *)stream)->position;
}

static long window_seek(void *unused, void *stream, ZPOS64_T offset, int origin)
{
    struct window *window = stream;
    if (origin == ZLIB_FILEFUNC_SEEK_END)
        offset += (uint64_t)lseek(window->fd, 0, SEEK_END);
    window->position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR ? window->position : 0);
    return 0;
}

static int window_no_error(void *unused, void *stream)
{
    return 0;
}

struct archive *archive_open(const char *path)
{
    struct archive *archive = memory_zeroed(1, sizeof *archive);
    archive->window.fd = file_open_regular(path);
    zlib_filefunc64_def functions = {.zopen64_file = window_open,
                                     .zread_file = window_read,
                                     .zwrite_file = NULL,
                                     .ztell64_file = window_tell,
                                     .zseek64_file = window_seek,
                                     .zclose_file = window_no_error,
                                     .zerror_file = window_no_error,
                                     .opaque = &archive->window};
    archive->file = archive->window.fd < 0 ? NULL : unzOpen2_64(path, &functions);
    for (int status = archive->file ? unzGoToFirstFile(archive->file) : UNZ_ERRNO; status == UNZ_OK;
         status = unzGoToNextFile(archive->file)) {
        char name[NAME_SIZE + 1] = "";
        struct entry entry;
        if (unzGetCurrentFileInfo64(archive->file, NULL, name, NAME_SIZE, NULL, 0, NULL, 0) ||
            unzGetFilePos64(archive->file, &entry.position))
            break;
        entry.name = arena_copy(&archive->arena, name, strlen(name) + 1);
        vector_push(&archive->entries, entry);
        map_set(&archive->numbers, hash_text(name), false, archive->entries.count);
        /* A module's name has a dot, and a package's folder has none. */
        size_t folder = strcspn(name, "/");
        if (name[folder] && memchr(name, '.', folder))
            map_set(&archive->numbers, hash_text(name + folder + 1), true, archive->entries.count);
    }
    return archive;
}

bool archive_read(struct archive *archive, const char *name, size_t limit, struct buffer *contents)
{
    uint64_t number = map_get(&archive->numbers, hash_text(name), false);
    number = number ? number : map_get(&archive->numbers, hash_text(name), true);
    if (!number || unzGoToFilePos64(archive->file, &archive->entries.items[number - 1].position) ||
        unzOpenCurrentFile(archive->file))
        return false;
    int got = 0;
    while (contents->size <= limit &&
           (got = unzReadCurrentFile(archive->file, buffer_reserve(contents, READ_SIZE), READ_SIZE)) > 0)
        contents->size += (size_t)got;
    return unzCloseCurrentFile(archive->file) == UNZ_OK && contents->size <= limit && got == 0;
}

void archive_visit(struct archive *archive, const char *glob,
                   void (*visit)(void *context, struct archive *archive, const char *name), void *context)
{
    vector_each (entry, &archive->entries)
        if (text_matches(glob, entry->name))
            visit(context, archive, entry->name);
}

void archive_close(struct archive *archive)
{
    if (archive->file)
        unzClose(archive->file);
    file_close(&archive->window.fd);
    vector_free(&archive->entries);
    map_free(&archive->numbers);
    arena_free(&archive->arena);
    free(archive);
}
