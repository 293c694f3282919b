/* The places in an ELF file where USDT probes fire. */
#pragma once

#include "capture/elf/elf_file.h"
#include "formats/usdt_argument.h"

struct probe_site {
    const char *probe;                 /* The name is spelt as probe_name spells it. */
    uint64_t offset, semaphore_offset; /* Both are file offsets. Without a semaphore, its offset is 0. */
    struct usdt_arguments arguments;
};

typedef VECTOR(struct probe_site) probe_sites;

/*
 * Appends the file's sites, with their strings in the arena. A site that is not a no-op is left out, since a breakpoint
 * there could land inside an instruction.
 */
void elf_add_probe_sites(const struct elf_file *file, struct arena *arena, probe_sites *sites);
