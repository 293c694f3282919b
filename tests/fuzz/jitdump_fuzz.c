#include "fuzz.h"

#include "formats/jitdump.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(jitdump_free) struct jitdump dump = {0};
    for (size_t at = 0, step = 0; at < size; at += step) {
        struct bytes rest = {data + at, size - at};
        struct jitdump_entry entry;
        jitdump_next_time(&dump, rest);
        enum jitdump_status status = jitdump_parse(&dump, rest, &entry);
        if (status == JITDUMP_PARSED)
            step = entry.size;
        else if (status == JITDUMP_CORRUPT && dump.has_header &&
                 jitdump_find_load(&dump, (struct bytes){rest.data + 1, rest.size - 1}, &step))
            step++;
        else
            break;
        REQUIRE(step && step <= rest.size);
        if (status == JITDUMP_PARSED && entry.kind == JITDUMP_LOAD)
            check_load(&entry.load);
    }
    return 0;
}
