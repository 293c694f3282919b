/* One loop as an assembler's source, for llvm-mca and its like: its usual path, with labels for its branches. */
#include "base/text.h"
#include "view/common/phrases.h"
#include "view/common/report_view.h"

#include <inttypes.h>

static bool is_in(const struct listed_instruction *listed, const struct hot_loop *loop)
{
    const struct hot_loop *around = listed->loop;
    while (around && around != loop)
        around = around->parent;
    return around && !listed->is_slow_path;
}

static void add_comment(struct buffer *out, const char *start, const char *text)
{
    buffer_printf(out, "%s ", start);
    size_t from = out->size;
    text_add_printable(out, text, true);
    /* llvm-mca takes orders from comments. */
    for (char *order = buffer_text(out) + from; (order = strstr(order, "LLVM-MCA"));)
        *order = 'l';
}

static bool has_label(const struct region *region, const struct hot_loop *loop, uint64_t address)
{
    size_t at = vector_partition(&region->listing, listed, listed->instruction.address < address);
    return at < region->listing.count && region->listing.items[at].instruction.address == address &&
           is_in(&region->listing.items[at], loop);
}

static void add_operands(struct buffer *out, const struct region *region, const struct hot_loop *loop,
                         const struct listed_instruction *listed, bool is_arm)
{
    AUTO_FREE char *operands = string_copy(listed->operands ? listed->operands : "");
    char *last = strrchr(operands, ',');
    last = last ? last + 1 + strspn(last + 1, " ") : operands;
    /* On AArch64 a constant has a "#", so a bare number is an address. */
    bool has_address = listed->instruction.has_target || (is_arm && text_starts_with(last, "0x"));
    if (has_address)
        *last = 0;
    text_add_printable(out, operands, true);
    if (listed->instruction.has_target && has_label(region, loop, listed->instruction.target))
        buffer_printf(out, ".L%" PRIx64, listed->instruction.target - region->code->address);
    else if (has_address)
        buffer_print(out, ".Lelsewhere");
}

void asm_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    const struct hot_loop *loop = report->loops.items[report->options.loop - 1];
    const struct region *region = report->listed.items[0];
    bool is_arm = report->profile->isa == isa_find("aarch64");
    const char *comment = is_arm ? "//" : "#";
    AUTO(buffer_free) struct buffer text = {0};
    buffer_printf(&text, "%s, loop %u at +0x%x: ", loop->code->name, loop->number, loop->header);
    phrase_add_loop_shape(&text, loop);
    add_comment(out, comment, buffer_text(&text));
    buffer_print(out, !is_arm && report->options.syntax == SYNTAX_INTEL ? "\n.intel_syntax noprefix\n" : "\n");
    vector_each (listed, &region->listing) {
        if (!is_in(listed, loop))
            continue;
        if (listed->is_jump_target)
            buffer_printf(out, ".L%x:\n", listed->offset);
        buffer_print(out, "    ");
        /* Padding has many spellings that assemblers refuse. */
        bool is_padding = listed->instruction.is_padding || !listed->mnemonic;
        text_add_printable(out, is_padding ? "nop" : listed->mnemonic, true);
        if (!is_padding && listed->operands) {
            buffer_print(out, " ");
            add_operands(out, region, loop, listed, is_arm);
        }
        text.size = 0;
        phrase_add_notes(&text, listed);
        if (text.size) {
            buffer_print(out, "  ");
            add_comment(out, comment, buffer_text(&text));
        }
        buffer_print(out, "\n");
    }
    buffer_print(out, ".Lelsewhere:\n");
}
