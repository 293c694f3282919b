#include "capture/macho/macho_image.h"

#include "base/cursor.h"
#include "base/file.h"

#define MAGIC UINT32_C(0xfeedfacf)
#define FAT_MAGIC UINT32_C(0xcafebabe)
#define WIDE_FAT_MAGIC UINT32_C(0xcafebabf)

enum { CPU_X86_64 = 0x01000007, CPU_ARM64 = 0x0100000c, SUBTYPE_MASK = 0xffffff, PROTECTION_EXECUTE = 4 };
enum { LC_SYMTAB = 0x2, LC_DYSYMTAB = 0xb, LC_SEGMENT_64 = 0x19, LC_UUID = 0x1b, LC_FUNCTION_STARTS = 0x26 };
enum { HEADER_SIZE = 32, NAME_SIZE = 16, UUID_SIZE = 16, SYMBOL_SIZE = 16 };

/* A Java class has the fat magic too, and then its version, from 45 up, where the count of slices is. */
enum { SLICE_LIMIT = 40, SECTION_LIMIT = 255, SEGMENT_LIMIT = 255, TABLE_SIZE_LIMIT = 1 << 30 };

static bool holds(const struct macho *macho, uint64_t position, uint64_t size)
{
    return size && size <= TABLE_SIZE_LIMIT && position <= macho->end && size <= macho->end - position;
}

static struct bytes take(struct macho *macho, uint64_t position, uint64_t size)
{
    if (!holds(macho, position, size))
        return (struct bytes){0};
    if (macho->file.fd < 0)
        return (struct bytes){.data = macho->memory.data + position, .size = size};
    uint8_t *bytes = arena_zeroed(&macho->arena, size, 1);
    return file_read_at(macho->file.fd, bytes, size, position) ? (struct bytes){.data = bytes, .size = size}
                                                               : (struct bytes){0};
}

struct bytes macho_read_table(struct macho *macho, struct macho_table table)
{
    return take(macho, table.offset + macho->table_shift, table.size);
}

static const struct isa *isa_of(uint64_t cpu)
{
    return isa_find(cpu == CPU_X86_64 ? "x86_64" : cpu == CPU_ARM64 ? "aarch64" : NULL);
}

static uint64_t big_endian(struct cursor *cursor, size_t width)
{
    return __builtin_bswap64(cursor_uint(cursor, width)) >> (64 - 8 * width);
}

/* Of two slices for one processor, programs other than Apple's own get the plainer: arm64 and not arm64e. */
static bool choose_slice(struct macho *macho, const struct isa *isa)
{
    struct cursor header = cursor_over(take(macho, 0, 8));
    uint64_t magic = big_endian(&header, 4), count = big_endian(&header, 4), plainest = UINT64_MAX, size = macho->end;
    if (magic != FAT_MAGIC && magic != WIDE_FAT_MAGIC)
        return true;
    size_t width = magic == FAT_MAGIC ? 4 : 8;
    struct cursor slices = cursor_over(take(macho, 8, count <= SLICE_LIMIT ? count * (8 + 3 * width) : 0));
    while (cursor_left(&slices)) {
        uint64_t cpu = big_endian(&slices, 4), subtype = big_endian(&slices, 4) & SUBTYPE_MASK;
        uint64_t offset = big_endian(&slices, width), length = big_endian(&slices, width);
        cursor_take(&slices, width);
        if (isa && isa_of(cpu) == isa && subtype < plainest && offset <= size && length <= size - offset) {
            plainest = subtype;
            macho->origin = offset;
            macho->end = offset + length;
        }
    }
    return plainest != UINT64_MAX;
}

static bool is_named(struct bytes field, const char *name)
{
    return field.size && strncmp((const char *)field.data, name, field.size) == 0;
}

static void add_sections(struct macho *macho, struct cursor *command, uint32_t count)
{
    for (; count && macho->sections.count < SECTION_LIMIT; count--) {
        cursor_take(command, 2 * NAME_SIZE);
        struct macho_section section = {.address = cursor_u64(command)};
        section.size = cursor_u64(command);
        cursor_take(command, 16);
        section.flags = cursor_u32(command);
        section.first_import = cursor_u32(command);
        section.stub_size = cursor_u32(command);
        cursor_u32(command);
        if (command->failed)
            return;
        section.size = MIN(section.size, UINT64_MAX - section.address);
        vector_push(&macho->sections, section);
    }
}

static void add_segment(struct macho *macho, struct cursor *command)
{
    struct bytes name = cursor_take(command, NAME_SIZE);
    struct segment segment = {.address = cursor_u64(command)};
    cursor_u64(command);
    uint64_t offset = cursor_u64(command);
    segment.size = cursor_u64(command);
    cursor_u32(command);
    segment.is_code = cursor_u32(command) & PROTECTION_EXECUTE;
    uint32_t section_count = cursor_u32(command);
    cursor_u32(command);
    if (is_named(name, "__TEXT"))
        macho->base = segment.address;
    /* The shared cache has moved the segments apart, and left them the offsets of its own files. */
    segment.file_offset = macho->is_loaded ? segment.address - macho->base : offset;
    if (is_named(name, "__LINKEDIT"))
        macho->table_shift = macho->origin + segment.file_offset - offset;
    if (!command->failed && segment.size && segment.size <= UINT64_MAX - segment.address &&
        macho->file.segments.count < SEGMENT_LIMIT)
        vector_push(&macho->file.segments, segment);
    add_sections(macho, command, section_count);
}

static struct macho_table table_of(struct cursor *command, uint64_t entry_size)
{
    uint64_t offset = cursor_u32(command);
    return (struct macho_table){.offset = offset, .size = cursor_u32(command) * entry_size};
}

static void read_command(struct macho *macho, uint32_t type, struct cursor *command)
{
    if (type == LC_SEGMENT_64) {
        add_segment(macho, command);
    } else if (type == LC_UUID) {
        macho->file.build_id = cursor_take(command, UUID_SIZE);
    } else if (type == LC_SYMTAB) {
        macho->symbols = table_of(command, SYMBOL_SIZE);
        macho->names = table_of(command, 1);
    } else if (type == LC_DYSYMTAB) {
        cursor_take(command, 12 * sizeof(uint32_t));
        macho->imports = table_of(command, sizeof(uint32_t));
    } else if (type == LC_FUNCTION_STARTS) {
        macho->function_starts = table_of(command, 1);
    }
}

static bool read_header(struct macho *macho)
{
    struct cursor header = cursor_over(take(macho, macho->origin, HEADER_SIZE));
    if (cursor_u32(&header) != MAGIC)
        return false;
    macho->file.isa = isa_of(cursor_u32(&header));
    macho->table_shift = macho->origin;
    cursor_take(&header, 8);
    uint32_t count = cursor_u32(&header);
    struct cursor commands = cursor_over(take(macho, macho->origin + HEADER_SIZE, cursor_u32(&header)));
    for (; count && cursor_left(&commands); count--) {
        uint32_t type = cursor_u32(&commands);
        struct cursor command = cursor_over(cursor_take(&commands, (uint64_t)cursor_u32(&commands) - 8));
        read_command(macho, type, &command);
    }
    return !commands.failed && macho->file.segments.count;
}

bool macho_parse(struct macho *macho, const struct isa *isa)
{
    return (macho->is_loaded || choose_slice(macho, isa)) && read_header(macho);
}

bool macho_read_bytes(const struct native_file *file, uint64_t address, size_t size, struct buffer *out)
{
    const struct macho *macho = (const struct macho *)file;
    const struct segment *segment = native_file_segment_at_address(file, address);
    if (!segment || size > segment->size - (address - segment->address))
        return false;
    uint64_t position = macho->origin + segment->file_offset + (address - segment->address);
    if (!holds(macho, position, size))
        return false;
    if (file->fd < 0)
        memcpy(buffer_reserve(out, size), macho->memory.data + position, size);
    else if (!file_read_at(file->fd, buffer_reserve(out, size), size, position))
        return false;
    out->size += size;
    return true;
}
