#include "capture/code/code_bytes.h"

#include "base/map.h"
#include "recording/references.h"

#include <inttypes.h>

enum { REFERENCES_SIZE_LIMIT = 8 << 20 };

struct scan {
    struct address_namer namer;
    struct map named;
    struct buffer name, references;
};

static void add_reference(void *context, uint64_t address)
{
    struct scan *scan = context;
    if (map_get(&scan->named, address, 0) || scan->references.size > REFERENCES_SIZE_LIMIT)
        return;
    scan->name.size = 0;
    scan->namer.name(scan->namer.context, address, &scan->name);
    if (scan->name.size) {
        map_set(&scan->named, address, 0, 1);
        references_add(&scan->references, address, buffer_text(&scan->name));
    }
}

void code_bytes_store(struct writer *writer, const struct isa *isa, const struct code_record *code, struct bytes bytes,
                      struct address_namer namer)
{
    struct scan scan = {.namer = namer};
    if (isa)
        isa->scan_references(bytes, code->address, add_reference, &scan);
    writer_add(writer,
               &(struct record){
                   .type = RECORD_CODE_BYTES,
                   .code_bytes = {.code = code->id, .bytes = bytes, .references = buffer_bytes(&scan.references)}});
    map_free(&scan.named);
    buffer_free(&scan.name);
    buffer_free(&scan.references);
}

void code_bytes_store_missing(struct writer *writer, uint64_t code, const char *why)
{
    writer_add(writer, &(struct record){.type = RECORD_CODE_BYTES, .code_bytes = {.code = code, .missing = why}});
}

void name_with_offset(struct buffer *out, const char *name, uint64_t offset)
{
    buffer_print(out, name);
    if (offset)
        buffer_printf(out, "+0x%" PRIx64, offset);
}
