
#include "analyze/diff/diff_align.h"

#include "analyze/diff/generated_names.h"
#include "base/text.h"

#include <ctype.h>

/* The table for a longest common subsequence has a cell for each pair. */
enum { CELL_LIMIT = 1 << 24, SMALLEST_ADDRESS = 0x10000 };

#define WORD_LETTERS "0123456789abcdefghijklmnopqrstuvwxyz"

/* Returns a name that all registers of one kind and width share, or NULL for a word that is no register. */
static const char *register_class(const char *word, size_t length)
{
    static const struct {
        const char *names, *class;
    } classes[] = {
        {.names = " rax rbx rcx rdx rsi rdi rbp r# x# ", .class = "r64"},
        {.names = " eax ebx ecx edx esi edi ebp r#d w# ", .class = "r32"},
        {.names = " ax bx cx dx si di bp r#w ", .class = "r16"},
        {.names = " al bl cl dl sil dil bpl r#b ", .class = "r8"},
        {.names = " xmm# v# q# d# s# ", .class = "vector"},
        {.names = " ymm# ", .class = "ymm"},
        {.names = " zmm# z# ", .class = "zmm"},
        {.names = " k# p# ", .class = "mask"},
    };
    char general[12] = " ";
    size_t used = 1;
    for (size_t i = 0; i < length && used < sizeof general - 2; i++)
        if (!isdigit((unsigned char)word[i]) || general[used - 1] != '#')
            general[used++] = isdigit((unsigned char)word[i]) ? '#' : word[i];
    general[used] = ' ';
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strstr(classes[i].names, general))
            return classes[i].class;
    return NULL;
}

static void add_operands(struct buffer *key, const char *operands, bool drops_numbers)
{
    for (const char *at = operands; *at;) {
        size_t length = strspn(at, WORD_LETTERS);
        const char *class = register_class(at, length);
        bool is_number = isdigit((unsigned char)*at);
        uint64_t number = is_number ? strtoull(at, NULL, 0) : 0;
        bool is_small = number < SMALLEST_ADDRESS || -number < SMALLEST_ADDRESS || (uint32_t)-number < SMALLEST_ADDRESS;
        if (class)
            buffer_print(key, class);
        /* Some base registers cannot do without a displacement of 0. */
        else if (is_number ? number && is_small && !drops_numbers : !strchr("+-", *at))
            buffer_add(key, at, MAX(length, 1));
        at += MAX(length, 1);
    }
}

static const char *key_of(struct arena *arena, const struct listed_instruction *listed)
{
    const note_set placed =
        NOTE_BIT(NOTE_SPILL) | NOTE_BIT(NOTE_SAFEPOINT_POLL) | NOTE_BIT(NOTE_SYMBOL) | NOTE_BIT(NOTE_ENTRY_BARRIER);
    const char *operands = listed->operands ? listed->operands : "";
    AUTO(buffer_free) struct buffer key = {0};
    buffer_printf(&key, "%s ", listed->mnemonic ? listed->mnemonic : "");
    add_operands(&key, operands,
                 listed->instruction.has_target || listed->note_kinds & placed || strstr(operands, "sp") ||
                     strstr(operands, "rip"));
    for (const struct note *note = listed->notes; note; note = note->next) {
        const char *name =
            note->kind == NOTE_CALL || note->kind == NOTE_SYMBOL ? name_across_builds(arena, note->text) : NULL;
        buffer_print(&key, name ? name : "");
    }
    return arena_intern(arena, buffer_text(&key));
}

static bool is_copy(const char *key)
{
    return text_equal(key, "mov %r64,%r64") || text_equal(key, "mov %r32,%r32") || text_equal(key, "mov r64,r64") ||
           text_equal(key, "mov r32,r32") || text_equal(key, "mov r64, r64") || text_equal(key, "mov r32, r32");
}

void diff_align(struct arena *arena, struct diff_region *region)
{
    const struct diff_subject *before = &region->sides[BEFORE], *after = &region->sides[AFTER];
    size_t rows = before->instructions.count, columns = after->instructions.count, width = columns + 1;
    AUTO_FREE const char **keys = memory_zeroed(rows + columns, sizeof *keys);
    for (size_t i = 0; i < rows + columns; i++)
        keys[i] = key_of(arena, i < rows ? before->instructions.items[i] : after->instructions.items[i - rows]);
    /* Without a table, only what lines up from the start is matched. */
    bool fits = (rows + 1) * width <= CELL_LIMIT;
    AUTO_FREE uint16_t *common = memory_zeroed(fits ? (rows + 1) * width : 1, sizeof *common);
    for (size_t i = rows; fits && i--;)
        for (size_t j = columns; j--;)
            common[i * width + j] = keys[i] == keys[rows + j]
                                        ? (uint16_t)(common[(i + 1) * width + j + 1] + 1)
                                        : MAX(common[(i + 1) * width + j], common[i * width + j + 1]);
    region->is_same = rows && columns;
    for (size_t i = 0, j = 0; i < rows || j < columns;) {
        bool matches = i < rows && j < columns && keys[i] == keys[rows + j];
        /* Any two copies look alike, so they match only beside others that do. */
        bool follows_match = !region->rows.count || (vector_last(&region->rows)->instructions[BEFORE] &&
                                                     vector_last(&region->rows)->instructions[AFTER]);
        if (matches && is_copy(keys[i]) && !follows_match &&
            !(i + 1 < rows && j + 1 < columns && keys[i + 1] == keys[rows + j + 1])) {
            vector_push(&region->rows, {.instructions = {before->instructions.items[i++], NULL}});
            vector_push(&region->rows, {.instructions = {NULL, after->instructions.items[j++]}});
            continue;
        }
        bool takes_before = matches || j == columns ||
                            (i < rows && (!fits || common[(i + 1) * width + j] >= common[i * width + j + 1]));
        region->is_same &= matches || is_copy(keys[takes_before ? i : rows + j]);
        vector_push(&region->rows,
                    {.instructions = {takes_before ? before->instructions.items[i++] : NULL,
                                      matches || !takes_before ? after->instructions.items[j++] : NULL}});
    }
}
