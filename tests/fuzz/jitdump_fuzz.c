#include "fuzz.h"

#include "formats/jitdump_reader.h"
#include "recording/line_table.h"

static void check_load(const struct code_load *load)
{
    REQUIRE(load->code.size && load->code.size <= CODE_SIZE_LIMIT &&
            load->code.address + load->code.size > load->code.address);
    REQUIRE(!load->bytes.size || load->bytes.size == load->code.size);
    touch(load->code.name, strlen(load->code.name));
    touch(load->bytes.data, load->bytes.size);
    AUTO(line_table_free) struct line_table lines = {0};
    REQUIRE(!load->lines.size || line_table_decode(load->lines, &lines));
}

static struct bytes bytes_at(void *context, uint64_t offset, size_t size)
{
    const struct bytes *file = context;
    REQUIRE(offset <= file->size);
    return (struct bytes){.data = file->data + offset, .size = MIN(size, file->size - offset)};
}

/* With this, the reader also looks at each record's time before it parses the record. */
static bool must_wait(void *context, uint64_t time)
{
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes file = {.data = data, .size = size};
    const struct jitdump_input input = {.bytes_at = bytes_at, .must_wait = must_wait, .context = &file};
    AUTO(jitdump_reader_free) struct jitdump_reader reader = {0};
    for (;;) {
        struct jitdump_entry entry;
        const struct jitdump_reader before = reader;
        enum jitdump_status status = jitdump_reader_next(&reader, &input, &entry);
        if (status == JITDUMP_END || status == JITDUMP_INCOMPLETE)
            return 0;
        REQUIRE(reader.offset > before.offset || (before.is_in_damage && !reader.is_in_damage));
        if (status == JITDUMP_PARSED && entry.kind == JITDUMP_LOAD)
            check_load(&entry.load);
    }
}
