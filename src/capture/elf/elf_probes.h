/* The places in an ELF file where USDT probes fire. */
#pragma once

#include "capture/elf/elf_file.h"
#include "formats/usdt_argument.h"

struct probe_site {
    const char *probe;                 /* As probe_name gives it. */
    uint64_t offset, semaphore_offset; /* In the file. The second is 0 if there is no semaphore. */
    struct usdt_arguments arguments;
};

typedef VECTOR(struct probe_site) probe_sites;

/* Leaves out a note that does not point at a no-op: a breakpoint there could land inside an instruction. */
void elf_add_probe_sites(const struct elf_file *file, struct arena *arena, probe_sites *sites);
