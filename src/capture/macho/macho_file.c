#include "capture/macho/macho_file.h"

#include "base/file.h"
#include "capture/macho/macho_symbols.h"

static void free_file(struct native_file *file)
{
    struct macho *macho = (struct macho *)file;
    file_close(&file->fd);
    vector_free(&macho->sections);
    arena_free(&macho->arena);
    free(macho);
}

static struct native_file *open_macho(struct macho start, const struct isa *isa)
{
    static const struct native_format format = {.read = macho_read_bytes,
                                                .add_symbols = macho_add_symbols,
                                                .add_imports = macho_add_imports,
                                                .add_unwind_ranges = macho_add_function_ranges,
                                                .free = free_file};
    start.file.format = &format;
    struct macho *macho = memory_copy(&start, sizeof start);
    AUTO_POINTER(native_file_free) struct native_file *file = &macho->file;
    return macho_parse(macho, isa) ? TAKE(file) : NULL;
}

struct native_file *macho_from_fd(int fd, const struct isa *isa)
{
    struct macho macho = {.file.fd = fd};
    if (fd >= 0 && fstat(fd, &macho.file.status) == 0)
        macho.end = (uint64_t)macho.file.status.st_size;
    return open_macho(macho, isa);
}

struct native_file *macho_from_bytes(struct bytes file, const struct isa *isa)
{
    return open_macho((struct macho){.file.fd = -1, .memory = file, .end = file.size}, isa);
}

struct native_file *macho_from_memory(struct bytes memory, uint64_t position)
{
    return open_macho(
        (struct macho){.file.fd = -1, .memory = memory, .origin = position, .end = memory.size, .is_loaded = true},
        NULL);
}
