#include "capture/elf/debug_file.h"

#include "base/file.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"

enum { CHUNK_SIZE = 1 << 20, EMBEDDED_SIZE_LIMIT = 64 << 20 };

static bool has_checksum(const struct elf_file *file, uint32_t expected)
{
    AUTO(buffer_free) struct buffer chunk = {0};
    uLong checksum = 0;
    do {
        chunk.size = 0;
        if (file_read_some(file->fd, CHUNK_SIZE, &chunk))
            return false;
        checksum = crc32_z(checksum, chunk.data, chunk.size);
    } while (chunk.size);
    return checksum == expected;
}

/* Takes over `path`. */
static struct elf_file *open_if_matching(const struct elf_file *binary, uint32_t checksum, char *path)
{
    AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(path));
    free(path);
    if (!file || (file->status.st_ino == binary->status.st_ino && file->status.st_dev == binary->status.st_dev))
        return NULL;
    bool matches = binary->build_id.size ? bytes_equal(binary->build_id, file->build_id) : has_checksum(file, checksum);
    return matches ? TAKE(file) : NULL;
}

static struct elf_file *find_by_build_id(const struct elf_file *binary, const char *root)
{
    if (binary->build_id.size < 2)
        return NULL;
    struct buffer path = {0};
    buffer_printf(&path, "%s" DEBUG_FOLDER "/.build-id/%02x/", root, binary->build_id.data[0]);
    for (size_t i = 1; i < binary->build_id.size; i++)
        buffer_printf(&path, "%02x", binary->build_id.data[i]);
    buffer_print(&path, ".debug");
    return open_if_matching(binary, 0, buffer_text(&path));
}

struct elf_file *debug_file_find(const struct elf_file *binary, const char *root, const char *path)
{
    struct elf_file *found = find_by_build_id(binary, root);
    GElf_Word checksum = 0;
    const char *link = found ? NULL : dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    AUTO_FREE char *folder = path_folder(path);
    static const struct {
        const char *before, *after;
    } candidates[] = {
        {.before = "", .after = ""}, {.before = "", .after = "/.debug"}, {.before = DEBUG_FOLDER, .after = ""}};
    for (size_t i = 0; link && !found && i < COUNT_OF(candidates); i++)
        found = open_if_matching(
            binary, checksum,
            string_format("%s%s%s%s/%s", root, candidates[i].before, folder, candidates[i].after, path_base(link)));
    return found;
}

struct elf_file *debug_file_embedded(const struct elf_file *binary)
{
    Elf_Data *data = elf_getdata(elf_file_section(binary, ".gnu_debugdata", NULL), NULL);
    if (!data || !data->d_buf)
        return NULL;
    AUTO_FREE uint8_t *image = memory_resize(NULL, EMBEDDED_SIZE_LIMIT, 1);
    uint64_t memory_limit = 4 * (uint64_t)EMBEDDED_SIZE_LIMIT;
    size_t read = 0, size = 0;
    lzma_ret result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, data->d_buf, &read, data->d_size, image, &size,
                                                EMBEDDED_SIZE_LIMIT);
    return result == LZMA_OK ? elf_file_from_bytes((struct bytes){.data = image, .size = size}) : NULL;
}
