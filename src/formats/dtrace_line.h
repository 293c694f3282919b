/* Parses DTrace's standard output, a line at a time: that of our script (collect/sample/dtrace/dtrace_sample.d) and of
 * dtraceasm. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With -g, a sample has up to so many blocks of its stack and so many callers. macOS takes no script of twice the size.
 */
enum { DTRACE_BLOCK_WORDS = 64, DTRACE_BLOCK_LIMIT = 9, DTRACE_FRAME_LIMIT = 64 };

/* A symbol is printed as "mod`name+0xOFFSET", "mod`0xADDRESS" or "0xADDRESS". What it does not give is NULL or 0. */
struct dtrace_symbol {
    const char *module, *name;
    uint64_t offset, address;
};

/* Cuts up `text`, which the symbol then points into. Returns false if it has none of those forms. */
bool dtrace_symbol_parse(char *text, struct dtrace_symbol *symbol);

enum dtrace_line_kind {
    DTRACE_MALFORMED,
    DTRACE_BLANK,
    DTRACE_HEADING,      /* It is "CPU ID FUNCTION:NAME", or the name of a probe that printed nothing else. */
    DTRACE_READY,        /* It has time and wall_time. */
    DTRACE_CLOCK,        /* It has time and wall_time. */
    DTRACE_END,          /* It has time and wall_time. */
    DTRACE_SAMPLE,       /* It has time, pid, tid, address and is_kernel. */
    DTRACE_VOID_SAMPLE,  /* It has time, pid and tid. The system had no registers to give. */
    DTRACE_KERNEL_NAME,  /* It has address, count and symbol. */
    DTRACE_NAMED_SAMPLE, /* It is dtraceasm's, and has time, pid, address, rate and symbol. */
    DTRACE_REGISTERS,    /* It has time, tid and words. */
    DTRACE_STACK_WORDS,  /* It has tid, address and a whole block of words. */
    DTRACE_CALLER,       /* It has tid and address. */
};

struct dtrace_line {
    enum dtrace_line_kind kind;
    uint64_t time, wall_time, address, count, rate;
    uint32_t pid, tid;
    bool is_kernel;
    struct dtrace_symbol symbol;
    size_t word_count;
    uint64_t words[DTRACE_BLOCK_WORDS];
};

/* Cuts up `text`, which the result may point into. */
struct dtrace_line dtrace_line_parse(char *text);
