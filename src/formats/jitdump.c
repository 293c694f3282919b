#include "formats/jitdump.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>

#define MAGIC UINT32_C(0x4A695444)
#define V8_PADDING UINT32_C(0xDEADBEEF)

enum { HEADER_SIZE = 40, HEADER_SIZE_LIMIT = 4096, PREFIX_SIZE = 16, LOAD_FIELDS_SIZE = 56, FLAG_ARCH_TIMESTAMP = 1 };
enum { TYPE_LOAD, TYPE_MOVE, TYPE_DEBUG_INFO };

/* With no checksums, these are what tells a record of a later version, or its padding, from damage. */
enum { TYPE_LIMIT = 64, PADDING_LIMIT = 64, NAME_LIMIT = 1 << 20 };

static enum jitdump_status corrupt(struct jitdump *dump, const char *problem)
{
    dump->problem = problem;
    return JITDUMP_CORRUPT;
}

static bool starts_with_magic(struct bytes input)
{
    struct cursor cursor = cursor_over(input);
    return cursor_u32(&cursor) == MAGIC;
}

static enum jitdump_status parse_header(struct jitdump *dump, struct bytes input, struct jitdump_entry *entry)
{
    struct cursor cursor = cursor_over(input);
    uint32_t magic = cursor_u32(&cursor);
    if (!cursor.failed && magic != MAGIC)
        return corrupt(dump, magic == __builtin_bswap32(MAGIC) ? "it is big-endian, which hotasm does not read"
                                                               : "it does not start as a jitdump does");
    cursor_u32(&cursor); /* This skips the version: writers say 1 or 2 for the same layout. */
    uint32_t size = cursor_u32(&cursor), machine = cursor_u32(&cursor);
    uint32_t padding = cursor_u32(&cursor), pid = cursor_u32(&cursor);
    uint64_t created = cursor_u64(&cursor), flags = cursor_u64(&cursor);
    if (cursor.failed)
        return JITDUMP_INCOMPLETE;
    if (size < HEADER_SIZE || size > HEADER_SIZE_LIMIT)
        return corrupt(dump, "its header has an impossible size");
    if (size > input.size)
        return JITDUMP_INCOMPLETE;
    if (!dump->has_header) {
        dump->has_header = true;
        dump->machine = machine;
        dump->pid = pid;
        dump->created = created;
        dump->is_from_v8 = dump->lines.is_from_v8 = padding == V8_PADDING;
        dump->counts_cycles = flags & FLAG_ARCH_TIMESTAMP;
    }
    entry->size = size;
    return JITDUMP_PARSED;
}

static bool parse_load(struct jitdump *dump, struct cursor *body, struct jitdump_entry *entry)
{
    struct code_record *code = &entry->load.code;
    entry->pid = (uint32_t)cursor_u64(body);
    cursor_u64(body); /* This skips the "vma", which some writers leave at 0. */
    *code =
        (struct code_record){.signature = "", .producer_name = code_producer_name(PRODUCER_JIT), .time = entry->time};
    code->address = cursor_u64(body);
    code->size = cursor_u64(body);
    cursor_u64(body); /* This skips a serial number. */
    code->name = cursor_string(body);
    if (cursor_left(body))
        entry->load.bytes = cursor_take(body, code->size);
    if (body->failed || cursor_left(body) >= PADDING_LIMIT || code->address + code->size < code->address)
        return false;
    entry->load.lines = jitdump_lines_take(&dump->lines, code);
    entry->kind = code->size && code->size <= CODE_SIZE_LIMIT ? JITDUMP_LOAD : JITDUMP_OTHER;
    return true;
}

static bool parse_move(struct cursor *body, struct jitdump_entry *entry)
{
    entry->kind = JITDUMP_MOVE;
    entry->pid = (uint32_t)cursor_u64(body);
    cursor_u64(body); /* This skips the "vma". */
    entry->move.from = cursor_u64(body);
    entry->move.to = cursor_u64(body);
    return !body->failed;
}

/* This can be checked before the rest of the record has come, which for a damaged size may be never. */
static bool size_fits_load(struct cursor body, uint32_t size)
{
    cursor_take(&body, 3 * sizeof(uint64_t));
    uint64_t code_size = cursor_u64(&body);
    return body.failed || size - MIN(code_size, size) <= NAME_LIMIT;
}

static bool is_blank(struct bytes input)
{
    return !input.size || (!input.data[0] && memcmp(input.data, input.data + 1, input.size - 1) == 0);
}

enum jitdump_status jitdump_parse(struct jitdump *dump, struct bytes input, struct jitdump_entry *entry)
{
    *entry = (struct jitdump_entry){.kind = JITDUMP_OTHER};
    /* A load's type is 0, so a few zeros may as well be the start of one. */
    if (is_blank(input))
        return input.size && input.size < PREFIX_SIZE ? JITDUMP_INCOMPLETE : JITDUMP_END;
    /* The header comes again when a process forks with it still in its buffer. */
    if (!dump->has_header || starts_with_magic(input))
        return parse_header(dump, input, entry);
    struct cursor cursor = cursor_over(input);
    uint32_t type = cursor_u32(&cursor), size = cursor_u32(&cursor);
    entry->time = cursor_u64(&cursor);
    if (cursor.failed)
        return JITDUMP_INCOMPLETE;
    if (type >= TYPE_LIMIT || size < PREFIX_SIZE || size > JITDUMP_RECORD_LIMIT ||
        (type == TYPE_LOAD && !size_fits_load(cursor, size)))
        return corrupt(dump, "a record has an impossible type or size");
    struct cursor body = cursor_over(cursor_take(&cursor, size - PREFIX_SIZE));
    if (cursor.failed)
        return JITDUMP_INCOMPLETE;
    entry->size = size;
    if ((type == TYPE_LOAD && !parse_load(dump, &body, entry)) || (type == TYPE_MOVE && !parse_move(&body, entry)))
        return corrupt(dump, "a record's contents do not fit its size");
    if (type == TYPE_DEBUG_INFO)
        jitdump_lines_keep(&dump->lines, cursor_rest(&body));
    return JITDUMP_PARSED;
}

static bool looks_like_load(const struct jitdump *dump, struct cursor cursor)
{
    if (cursor_u32(&cursor) != TYPE_LOAD)
        return false;
    uint32_t size = cursor_u32(&cursor);
    cursor_u64(&cursor);
    uint32_t pid = (uint32_t)cursor_u64(&cursor);
    uint64_t vma = cursor_u64(&cursor), address = cursor_u64(&cursor), code_size = cursor_u64(&cursor);
    return pid == dump->pid && address && vma == address && size > LOAD_FIELDS_SIZE && size <= JITDUMP_RECORD_LIMIT &&
           code_size < size - LOAD_FIELDS_SIZE;
}

bool jitdump_find_load(const struct jitdump *dump, struct bytes input, size_t *skip)
{
    for (*skip = 0; *skip + LOAD_FIELDS_SIZE <= input.size; ++*skip)
        if (looks_like_load(dump, (struct cursor){.data = input.data, .size = input.size, .position = *skip}))
            return true;
    return false;
}

uint64_t jitdump_next_time(const struct jitdump *dump, struct bytes input)
{
    struct cursor cursor = cursor_over(input);
    cursor_u64(&cursor);
    return dump->has_header && !starts_with_magic(input) ? cursor_u64(&cursor) : 0;
}

const char *jitdump_architecture(const struct jitdump *dump)
{
    static const char *const names[] = {[3] = "i386",    [21] = "ppc64",    [22] = "s390x",    [40] = "arm",
                                        [62] = "x86_64", [183] = "aarch64", [243] = "riscv64", [258] = "loongarch64"};
    return dump->machine < COUNT_OF(names) && names[dump->machine] ? names[dump->machine] : "";
}

uint32_t jitdump_pid_in_path(const char *path)
{
    const char *name = path_base(path);
    if (!text_starts_with(name, "jit-") || !isdigit((uint8_t)name[strlen("jit-")]))
        return 0;
    char *rest;
    unsigned long long pid = strtoull(name + strlen("jit-"), &rest, 10);
    /* JavaScriptCore puts more numbers after the pid. */
    return pid <= INT32_MAX && (text_equal(rest, ".dump") || text_matches("-*.dump", rest)) ? (uint32_t)pid : 0;
}

void jitdump_free(struct jitdump *dump)
{
    jitdump_lines_free(&dump->lines);
    *dump = (struct jitdump){0};
}
