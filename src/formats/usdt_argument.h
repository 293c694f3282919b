/* Where a probe's arguments are when it fires, from the assembler operands in its note: "-4@%edi 8@16(%rsp)". */
#pragma once

#include "base/arena.h"
#include "recording/probe_hit.h"

enum usdt_machine { USDT_X86_64, USDT_AARCH64 };

enum usdt_location { USDT_UNREADABLE, USDT_CONSTANT, USDT_REGISTER, USDT_MEMORY };

enum { USDT_NO_REGISTER = -1 };

/* An argument's value, or its address if it is in memory, is offset + base + index * scale. */
struct usdt_argument {
    const char *text;
    enum usdt_location location;
    uint8_t size, scale;
    bool is_signed;
    int16_t base, index; /* These are byte offsets into Linux's struct pt_regs. */
    int64_t offset;
    const char *symbol; /* If set, `base` is the pc, and the symbol's distance from the probe is still to be added. */
};

struct usdt_arguments {
    struct usdt_argument items[PROBE_ARGUMENT_LIMIT];
    size_t count;
};

/* Parses the operands, with the strings in the arena. One in an unknown form becomes USDT_UNREADABLE. */
void usdt_arguments_parse(const char *text, enum usdt_machine machine, struct arena *arena, struct usdt_arguments *out);

/* Cuts what was read to the argument's size, and extends its sign. */
uint64_t usdt_argument_value(const struct usdt_argument *argument, uint64_t raw);
