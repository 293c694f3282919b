/* Stores a piece of code's bytes, with the names of what it calls. */
#pragma once

#include "isa/isa.h"
#include "recording/writer.h"

struct address_namer {
    /* Appends the name of an address, or nothing. */
    void (*name)(void *context, uint64_t address, struct buffer *out);
    void *context;
};

/* `isa` may be NULL, and then calls get no names. */
void code_bytes_store(struct writer *writer, const struct isa *isa, const struct code_record *code, struct bytes bytes,
                      struct address_namer namer);

void code_bytes_store_missing(struct writer *writer, uint64_t code, const char *why);

/* "name" or "name+0x1c". */
void name_with_offset(struct buffer *out, const char *name, uint64_t offset);
