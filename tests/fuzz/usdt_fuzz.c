/* The input as a section of probes' notes, and as the arguments of one probe. */
#include "fuzz.h"

#include "formats/usdt_argument.h"
#include "formats/usdt_note.h"

/* This is the size of AArch64's struct pt_regs up to its pc, which is larger than x86-64's whole one. */
enum { REGISTERS_SIZE = 33 * 8 };

static bool is_register_or_none(int16_t offset)
{
    return offset == USDT_NO_REGISTER || (offset >= 0 && offset < REGISTERS_SIZE);
}

static void check_arguments(const char *text)
{
    for (enum usdt_machine machine = USDT_X86_64; machine <= USDT_AARCH64; machine++) {
        AUTO(arena_free) struct arena arena = {0};
        struct usdt_arguments arguments = {0};
        usdt_arguments_parse(text, machine, &arena, &arguments);
        REQUIRE(arguments.count <= PROBE_ARGUMENT_LIMIT);
        for (const struct usdt_argument *each = arguments.items; each < arguments.items + arguments.count; each++) {
            touch(each->text, strlen(each->text));
            if (each->location == USDT_UNREADABLE)
                continue;
            REQUIRE(each->size >= 1 && each->size <= 8 && is_register_or_none(each->base) &&
                    is_register_or_none(each->index));
            REQUIRE(usdt_argument_value(each, 1) == 1);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor section = cursor_over((struct bytes){.data = data, .size = size});
    for (struct usdt_note note; usdt_note_next(&section, &note);) {
        touch(note.provider, strlen(note.provider));
        touch(note.name, strlen(note.name));
        check_arguments(note.arguments);
    }
    AUTO_FREE char *text = memcpy(memory_zeroed(size + 1, 1), data, size);
    check_arguments(text);
    return 0;
}
