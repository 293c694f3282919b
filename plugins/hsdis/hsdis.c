/* This runs on HotSpot's compiler threads and in its crash handler, so it keeps no state. */
#pragma GCC visibility push(default)
#include "hsdis.h"
#pragma GCC visibility pop

#include "base/memory.h"
#include "collect/setup/hsdis_mark.h"
#include "isa/llvm.h"
#include "machine.h"

#include <inttypes.h>
#include <stdio.h>

enum { MNEMONIC_WIDTH = 6 };

struct listing {
    hsdis_event_callback *on_event;
    hsdis_print_callback *print;
    void *event_stream, *print_stream;
    enum syntax syntax;
    bool wants_help, has_explained;
};

static int print_to_file(void *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(file ? file : stdout, format, arguments);
    va_end(arguments);
    return length;
}

static void *print_event_as_xml(void *file, const char *event, void *argument)
{
    if (file && *event == '/') {
        fprintf(file, "</dis:%.*s>", (int)strcspn(event + 1, " "), event + 1);
    } else if (file) {
        fputs("<dis:", file);
        fprintf(file, event, argument);
        fputc('>', file);
    }
    return NULL;
}

static void *announce(const struct listing *listing, const char *event, uintptr_t argument)
{
    return listing->on_event(listing->event_stream, event, (void *)argument);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

/* HotSpot passes on its own options too, so an unknown one is no error. */
static void read_options(struct listing *listing, const char *options)
{
    for (size_t length; options && *options; options += length + (options[length] != 0)) {
        length = strcspn(options, ", \n");
        if (is_word(options, length, "intel") || is_word(options, length, "intel-mnemonic"))
            listing->syntax = SYNTAX_INTEL;
        if (is_word(options, length, "att") || is_word(options, length, "att-mnemonic"))
            listing->syntax = SYNTAX_ATT;
        listing->wants_help |= is_word(options, length, "help");
    }
}

/* HotSpot knows the names of its stubs. */
static void print_address(const struct listing *listing, uint64_t address)
{
    if (!announce(listing, "addr/", address))
        listing->print(listing->print_stream, "0x%016" PRIx64, address);
}

/* Returns where the last operand starts if it is an address, else the end of the operands. */
static const char *find_address(const struct instruction *instruction, const struct instruction_text *text)
{
    const char *space = strrchr(text->operands, ' '), *last = space ? space + 1 : text->operands;
    bool is_address = (instruction->has_target || machine.marks_its_constants) && *text->mnemonic != '.';
    return is_address && strncmp(last, "0x", 2) == 0 ? last : last + strlen(last);
}

static void print_instruction(struct listing *listing, const struct instruction *instruction, struct bytes code)
{
    struct instruction_text text = isa_text(machine.isa, instruction, code.data, listing->syntax);
    const char *address = find_address(instruction, &text);
    if (*text.operands)
        listing->print(listing->print_stream, "%-*s %.*s", MNEMONIC_WIDTH, text.mnemonic,
                       (int)(address - text.operands), text.operands);
    else
        listing->print(listing->print_stream, "%s", text.mnemonic);
    if (*address)
        print_address(listing, strtoull(address, NULL, 16));
    uint64_t implied = machine.implied_address ? machine.implied_address(instruction, &text) : 0;
    if (implied) {
        listing->print(listing->print_stream, "%s", "        # ");
        print_address(listing, implied);
    }
    if (*text.mnemonic == '.' && !listing->has_explained && machine.isa->needs_llvm(code) && !llvm_library()) {
        listing->print(listing->print_stream, "  ; to decode this, %s", llvm_advice());
        listing->has_explained = true;
    }
}

static const char *closing_event(const struct instruction *instruction)
{
    switch (instruction->flow) {
    case FLOW_CALL:
        return "/insn type='jsr'";
    case FLOW_BRANCH:
        return "/insn type='condbranch'";
    case FLOW_JUMP:
    case FLOW_RETURN:
        return "/insn type='branch'";
    case FLOW_DATA:
        return "/insn type='noninsn'";
    default:
        return "/insn";
    }
}

void *decode_instructions_virtual(uintptr_t start, uintptr_t end, unsigned char *buffer, uintptr_t length,
                                  hsdis_event_callback *on_event, void *event_stream, hsdis_print_callback *print,
                                  void *print_stream, const char *options, int ends_lines)
{
    struct listing listing = {.on_event = on_event ? on_event : print_event_as_xml,
                              .print = print ? print : print_to_file,
                              .event_stream = event_stream,
                              .print_stream = print_stream};
    read_options(&listing, options);
    /* This is kept whatever the compiler can prove, since "hotasm hsdis --install" knows its own plug-in by it. */
    static const char *volatile const mark = HSDIS_MARK " " HOTASM_VERSION;
    if (listing.wants_help)
        listing.print(print_stream, "%s; its options are att and intel\n", mark);
    announce(&listing, "insns", start);
    announce(&listing, "mach name='%s'/", (uintptr_t)machine.name);
    announce(&listing, "format bytes-per-line='%p'/", machine.bytes_per_line);
    uintptr_t at = start;
    while (at < end && at - start < length) {
        struct bytes code = {.data = buffer + (at - start), .size = length - (at - start)};
        struct instruction instruction = machine.isa->decode(code, at);
        announce(&listing, "insn", at);
        print_instruction(&listing, &instruction, code);
        at += instruction.length;
        announce(&listing, closing_event(&instruction), at);
        if (ends_lines)
            listing.print(print_stream, "\n");
    }
    announce(&listing, "/insns", at);
    return (void *)at;
}

void *decode_instructions(void *start, void *end, hsdis_event_callback *on_event, void *event_stream,
                          hsdis_print_callback *print, void *print_stream, const char *options)
{
    return decode_instructions_virtual((uintptr_t)start, (uintptr_t)end, start, (uintptr_t)end - (uintptr_t)start,
                                       on_event, event_stream, print, print_stream, options, true);
}
