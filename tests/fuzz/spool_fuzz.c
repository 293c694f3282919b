/* Each entry is parsed as it is, and again with its sequence number and checksum put right. */
#include "fuzz.h"

#include "formats/spool.h"
#include "recording/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE uint8_t *spool = memory_copy(data, size);
    struct spool_header header;
    struct spool_entry entry;
    uint32_t sequence = 0;
    for (size_t at = 0; size - at >= sizeof header; at += entry.size, sequence++) {
        struct bytes rest = {.data = spool + at, .size = size - at};
        spool_parse(rest, sequence, 0, &entry);
        memcpy(&header, rest.data, sizeof header);
        header.sequence = sequence;
        if (header.size <= rest.size - sizeof header)
            header.checksum = spool_checksum(&header, rest.data + sizeof header);
        memcpy(spool + at, &header, sizeof header);
        if (spool_parse(rest, sequence, 0, &entry) != SPOOL_PARSED)
            break;
        REQUIRE(entry.size <= rest.size);
        if (entry.type != SPOOL_LOAD)
            continue;
        REQUIRE(entry.load.bytes.size == entry.load.code.size && strlen(entry.load.code.name) <= NAME_LENGTH_LIMIT);
        touch(entry.load.bytes.data, entry.load.bytes.size);
        AUTO(line_table_free) struct line_table lines = {0};
        line_table_decode(entry.load.lines, &lines);
    }
    return 0;
}
