#include "base/archive.h"

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"

#include <minizip/unzip.h>

enum { NAME_SIZE = 1024, READ_SIZE = 64 << 10 };

struct entry {
    const char *name;
    unz64_file_pos position;
};

struct archive {
    unzFile file;
    VECTOR(struct entry) entries;
    struct map numbers; /* By the hash of a name, and whether that is without its first folder. */
    struct arena arena;
};

static uint64_t hash_of(const char *name)
{
    return hash_bytes(name, strlen(name));
}

struct archive *archive_open(const char *path)
{
    struct archive *archive = memory_zeroed(1, sizeof *archive);
    archive->file = unzOpen64(path);
    for (int status = archive->file ? unzGoToFirstFile(archive->file) : UNZ_ERRNO; status == UNZ_OK;
         status = unzGoToNextFile(archive->file)) {
        char name[NAME_SIZE + 1] = "";
        struct entry entry;
        if (unzGetCurrentFileInfo64(archive->file, NULL, name, NAME_SIZE, NULL, 0, NULL, 0) ||
            unzGetFilePos64(archive->file, &entry.position))
            break;
        entry.name = arena_copy(&archive->arena, name, strlen(name) + 1);
        vector_push(&archive->entries, entry);
        map_set(&archive->numbers, hash_of(name), false, archive->entries.count);
        /* A module's name has a dot, and a package's folder has none. */
        size_t folder = strcspn(name, "/");
        if (name[folder] && memchr(name, '.', folder))
            map_set(&archive->numbers, hash_of(name + folder + 1), true, archive->entries.count);
    }
    return archive;
}

bool archive_read(struct archive *archive, const char *name, size_t limit, struct buffer *contents)
{
    uint64_t number = map_get(&archive->numbers, hash_of(name), false);
    number = number ? number : map_get(&archive->numbers, hash_of(name), true);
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
    vector_free(&archive->entries);
    map_free(&archive->numbers);
    arena_free(&archive->arena);
    free(archive);
}
