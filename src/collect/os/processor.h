/* What this machine's processor is, and what its caches hold. Where cores differ, it is one of the fastest. */
#pragma once

#include "recording/writer.h"

enum { CACHE_LEVEL_COUNT = 3 };

/* A fact that the system does not tell stays 0. */
struct processor_facts {
    uint64_t cache_line, data_caches[CACHE_LEVEL_COUNT]; /* These are in bytes. */
    uint64_t main_id;                                    /* This is AArch64's MIDR_EL1. */
};

/* Each platform has its own. */
struct processor_facts processor_ask_system(void);

/* Returns the numbers that tell its model, for the caller to free, or NULL if they are not known. */
char *processor_identity(void);

/* Writes the processor's identity and its caches as properties. */
void processor_describe(struct writer *writer);
