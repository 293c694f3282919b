/* Stores a piece of code's bytes, with the names of what it calls. */
#pragma once

#include "isa/isa.h"
#include "recording/writer.h"

struct address_namer {
    /* Appends the name of an address, or nothing. */
    void (*name)(void *context, uint64_t address, struct buffer *out);
    void *context;
};

/* Writes the bytes of `code` to the recording. If `isa` is NULL, its calls get no names. */
void code_bytes_store(struct writer *writer, const struct isa *isa, const struct code_record *code, struct bytes bytes,
                      struct address_namer namer);

/* Writes why the bytes of a piece of code could not be had. */
void code_bytes_store_missing(struct writer *writer, uint64_t code, const char *why);

/* Appends "name", or "name+0x1c" if the offset is not 0. */
void name_with_offset(struct buffer *out, const char *name, uint64_t offset);
