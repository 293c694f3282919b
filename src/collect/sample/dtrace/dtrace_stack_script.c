#include "collect/sample/dtrace/dtrace_stack_script.h"

#include "base/text.h"
#include "formats/dtrace_line.h"

#define BLOCK_CLAUSE "/* A block of the stack."
#define FRAME_CLAUSE "/* A step along the frame pointers."
#define SAMPLE_CLAUSE "/* The sample itself,"

extern const char dtrace_stack_clauses[];

/* Each DTrace numbers x86's registers in its own way, and only macOS's has names for all of AArch64's. */
static void add_register(struct buffer *out, const struct call_convention *convention, unsigned number)
{
    static const char *const x86_names[THREAD_REGISTER_COUNT] = {"RAX",
                                                                 "RDX",
                                                                 "RCX",
                                                                 "RBX",
                                                                 "RSI",
                                                                 "RDI",
                                                                 "RBP",
                                                                 "RSP",
                                                                 "R8",
                                                                 "R9",
                                                                 "R10",
                                                                 "R11",
                                                                 "R12",
                                                                 "R13",
                                                                 "R14",
                                                                 "R15",
                                                                 [PROGRAM_COUNTER] = "RIP"};
    if (convention->has_link_register)
        buffer_printf(out, "uregs[%u]", number);
    else
        buffer_printf(out, "uregs[R_%s]", x86_names[number]);
}

static void add_formats(struct buffer *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_print(out, i ? " %x" : "%x");
}

/* Returns false if the word is not one of those that stand for something. */
static bool add_meaning(struct buffer *out, const struct call_convention *convention, const char *word)
{
    struct bytes registers = convention->signal_registers;
    if (text_equal(word, "REGISTER_FORMATS") || text_equal(word, "WORD_FORMATS")) {
        add_formats(out, *word == 'R' ? registers.size : DTRACE_BLOCK_WORDS);
    } else if (text_equal(word, "REGISTERS")) {
        for (size_t i = 0; i < registers.size; i++) {
            buffer_print(out, i ? ", " : "");
            add_register(out, convention, registers.data[i]);
        }
    } else if (text_equal(word, "WORDS")) {
        for (size_t i = 0; i < DTRACE_BLOCK_WORDS; i++)
            buffer_printf(out, "%sthis->words[%zu]", i ? ", " : "", i);
    } else if (text_equal(word, "STACK_POINTER") || text_equal(word, "FRAME_POINTER")) {
        add_register(out, convention, *word == 'S' ? convention->stack_pointer : convention->frame_pointer);
    } else if (text_equal(word, "BLOCK_SIZE")) {
        buffer_printf(out, "%d", DTRACE_BLOCK_WORDS * STACK_WORD);
    } else {
        return false;
    }
    return true;
}

static void add_filled_in(struct buffer *out, const struct call_convention *convention, const char *at, const char *end)
{
    while (at < end) {
        size_t length = MAX(strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"), 1);
        AUTO_FREE char *word = string_format("%.*s", (int)length, at);
        if (!add_meaning(out, convention, word))
            buffer_print(out, word);
        at += length;
    }
}

void dtrace_stack_script_add(struct buffer *script, const struct call_convention *convention)
{
    const char *block = strstr(dtrace_stack_clauses, BLOCK_CLAUSE), *frame = strstr(block, FRAME_CLAUSE);
    const char *sample = strstr(frame, SAMPLE_CLAUSE);
    add_filled_in(script, convention, dtrace_stack_clauses, block);
    for (int i = 0; i < DTRACE_BLOCK_LIMIT; i++)
        add_filled_in(script, convention, strchr(block, '\n'), frame);
    for (int i = 0; i < DTRACE_FRAME_LIMIT; i++)
        add_filled_in(script, convention, strchr(frame, '\n'), sample);
    buffer_print(script, sample);
}
