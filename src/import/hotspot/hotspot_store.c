#include "import/hotspot/hotspot_store.h"

#include "base/text.h"
#include "isa/isa.h"

enum { UNIT = 4, FEWEST_TELLING_BYTES = 32 };

struct boundary {
    uint32_t offset;
    bool follows_call, leaves_code;
};

typedef VECTOR(struct boundary) boundary_list;

/* Half of AArch64's instructions end in one of a few bytes, and 64-bit x86 is full of moves with a REX.W prefix. */
static const char *architecture_of_bytes(struct bytes code)
{
    static const uint8_t common[] = {0x14, 0x17, 0x2a, 0x34, 0x35, 0x52, 0x54, 0x6b, 0x71, 0x8b, 0x91, 0x94, 0x97,
                                     0xa9, 0xaa, 0xb4, 0xb5, 0xb9, 0xd1, 0xd2, 0xd5, 0xd6, 0xeb, 0xf1, 0xf2, 0xf9};
    size_t arm_words = 0, moves = 0;
    for (size_t i = 0; i + 1 < code.size; i++) {
        arm_words += i % UNIT == 2 && memchr(common, code.data[i + 1], sizeof common);
        moves += (code.data[i] & 0xf8) == 0x48 && (code.data[i + 1] & 0xf5) == 0x81;
    }
    if (code.size >= FEWEST_TELLING_BYTES && 2 * arm_words > code.size / UNIT)
        return "aarch64";
    return moves > 1 ? "x86_64" : "";
}

static const char *architecture_of_text(const struct hotspot_listing *listing)
{
    vector_each (entry, &listing->comments) {
        const char *text = entry->remark.text ? entry->remark.text : "";
        bool is_instruction = entry->remark.kind == REMARK_INSTRUCTION;
        if (is_instruction ? strstr(text, "rsp") || strstr(text, "rax")
                           : strstr(text, "rsi:rsi") || strstr(text, "rdx:rdx"))
            return "x86_64";
        if (strstr(text, "x29, x30"))
            return "aarch64";
    }
    return "";
}

/* Lists where each instruction starts, and where the last one ends. */
static void find_boundaries(const struct hotspot_listing *listing, const struct isa *isa, uint32_t size,
                            boundary_list *list)
{
    vector_each (entry, &listing->comments)
        if (entry->remark.kind == REMARK_INSTRUCTION)
            vector_push(list, {.offset = entry->offset});
    bool follows_call = false;
    for (uint32_t at = 0; at < listing->bytes.size && listing->comments.count;) {
        struct instruction instruction = {.length = UNIT};
        if (isa)
            instruction =
                isa->decode((struct bytes){.data = listing->bytes.data + at, .size = size - at}, listing->start + at);
        vector_push(list, {.offset = at,
                           .follows_call = follows_call,
                           .leaves_code = instruction.flow == FLOW_CALL ||
                                          (instruction.has_target && instruction.target - listing->start >= size)});
        follows_call = instruction.flow == FLOW_CALL;
        at += MAX(instruction.length, 1);
    }
    vector_push(list, {.offset = size, .follows_call = follows_call});
}

static uint32_t length_at(const boundary_list *list, size_t index)
{
    return list->items[index + 1].offset - list->items[index].offset;
}

/*
 * A scope or an oop map is printed at the unit in which its instruction ends, and anything else at the one in which it
 * starts. Gives the index of the boundary at that instruction's start.
 */
static size_t instruction_of(const struct listing_comment *entry, const boundary_list *list, uint32_t unit)
{
    size_t next = vector_partition(list, boundary, boundary->offset <= entry->offset), last = list->count - 1;
    size_t own = MIN(MAX(next, 1), MAX(last, 1)) - 1;
    if (entry->anchor == ANCHOR_START) {
        bool is_call = entry->remark.kind == REMARK_TARGET ||
                       (entry->remark.text && *entry->remark.text == '{' && strstr(entry->remark.text, "_call"));
        for (size_t at = own; is_call && at < last && list->items[at].offset < entry->offset + unit; at++)
            if (list->items[at].leaves_code && list->items[at].offset >= entry->offset)
                return at;
        /* Of several, any other relocation is taken for that of the longest, since most hold an address. */
        bool is_relocation = entry->remark.text && *entry->remark.text == '{';
        for (; next < last && list->items[next].offset < entry->offset + unit; next++)
            if (list->items[own].offset < entry->offset ||
                (is_relocation && length_at(list, next) > length_at(list, own)))
                own = next;
        return own;
    }
    bool wants_call = entry->is_at_call || entry->remark.text;
    for (; wants_call && next <= last && list->items[next].offset <= entry->offset + unit; next++)
        if (next && list->items[next].follows_call)
            return next - 1;
    return own;
}

static int by_instruction(const void *left, const void *right)
{
    const struct listing_comment *a = left, *b = right;
    ORDER_BY(a->remark.offset, b->remark.offset);
    ORDER_BY(a->order, b->order);
    return 0;
}

static void add_fault(struct hotspot_listing *listing, struct remark remark, uint32_t size)
{
    static const char start[] = "implicit exception: dispatches to ";
    uint64_t handler =
        text_starts_with(remark.text, start) ? strtoull(remark.text + strlen(start), NULL, 16) - listing->start : size;
    if (handler < size)
        vector_push(&listing->lines.faults, {.offset = remark.offset, .handler = (uint32_t)handler});
}

/* A scope holds for all instructions since the scope before it. */
static void encode_comments(struct hotspot_listing *listing, const struct isa *isa, uint32_t size, struct buffer *lines,
                            struct buffer *remarks)
{
    AUTO(vector_free) boundary_list list = {0};
    find_boundaries(listing, isa, size, &list);
    vector_each (entry, &listing->comments) {
        size_t index = instruction_of(entry, &list, listing->bytes.size ? UNIT : 1);
        entry->remark.offset = list.count > 1 ? list.items[index].offset : 0;
        entry->offset = list.items[MIN(index + 1, list.count - 1)].offset;
    }
    vector_sort(&listing->comments, by_instruction);
    uint32_t covered = 0;
    vector_each (entry, &listing->comments) {
        if (entry->remark.text) {
            remarks_add(remarks, entry->remark);
            add_fault(listing, entry->remark, size);
        } else if (entry->offset > covered) {
            line_table_add_range(&listing->lines, covered, entry->frame);
            line_table_add_range(&listing->lines, covered = entry->offset, NO_FRAME);
        }
    }
    if (listing->lines.ranges.count || listing->lines.faults.count)
        line_table_encode(lines, &listing->lines);
}

static void store_name(struct code_file *file, struct code_record code, uint64_t start, uint64_t end)
{
    /* HotSpot leaves out a stub's last bytes if they are not a whole unit, which matters only to a sample there. */
    bool matters = end - start >= UNIT;
    for (uint64_t at = start; !matters && at < end; at++)
        matters = map_get(&code_file_bind(file, 0)->fileless_addresses, at, 0);
    code.address = start;
    code.size = end - start;
    code.entry_offset = code.stub_offset = 0;
    if (start < end && matters)
        code_file_add(file, &(struct code_load){.code = code}, TIMING_NONE);
}

void hotspot_listing_store(struct hotspot_listing *listing, struct code_file *file, uint64_t limit)
{
    struct import *import = file->import;
    struct code_record code = listing->code;
    uint64_t first = code.address, end = MIN(code.address + code.size, limit);
    code.name = code.name ? code.name : "";
    hotspot_listing_close(listing);
    struct bytes bytes = buffer_bytes(&listing->bytes);
    if (!import->architecture)
        error_free(import_set_architecture(import, architecture_of_text(listing)));
    if (!import->architecture)
        error_free(import_set_architecture(import, architecture_of_bytes(bytes)));
    /* Text does not say how long its last instruction is. */
    bool ends_as_announced = code.size && end > listing->last && end - listing->last <= FEWEST_TELLING_BYTES;
    uint64_t text_end = ends_as_announced ? end : listing->last + 1;
    code.address = listing->start;
    code.size = bytes.size ? bytes.size : text_end - listing->start;
    code.stub_offset = listing->stubs > code.address && listing->stubs - code.address < code.size
                           ? listing->stubs - code.address
                           : code.stub_offset;

    AUTO(buffer_free) struct buffer lines = {0};
    AUTO(buffer_free) struct buffer remarks = {0};
    encode_comments(listing, isa_find(import->architecture), (uint32_t)code.size, &lines, &remarks);
    const char *unlisted = file->missing;
    file->missing = "its log was written with hsdis, and has its text without its bytes";
    uint64_t id = code_file_add(file, &(struct code_load){.code = code, .bytes = bytes, .lines = buffer_bytes(&lines)},
                                TIMING_NONE);
    file->missing = "the log leaves this part of it out";
    if (id && remarks.size)
        writer_add(import->writer, &(struct record){.type = RECORD_CODE_REMARKS,
                                                    .code_remarks = {.code = id, .remarks = buffer_bytes(&remarks)}});
    if (listing->code.size) {
        store_name(file, code, first, code.address);
        store_name(file, code, code.address + code.size, end);
    }
    file->missing = unlisted;
}
