#include "fuzz.h"

#include "base/buffer.h"
#include "formats/dtrace_line.h"
#include "formats/dtrace_message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer input = {0};
    buffer_add(&input, data, size);
    for (char *rest = buffer_text(&input), *each; (each = strsep(&rest, "\n"));) {
        AUTO_FREE char *text = string_copy(each);
        REQUIRE(dtrace_message_parse(text).count <= UINT32_MAX);
        struct dtrace_line line = dtrace_line_parse(text);
        if (line.kind == DTRACE_KERNEL_NAME)
            REQUIRE(line.symbol.offset <= line.address);
        if (line.kind != DTRACE_MALFORMED && line.symbol.name)
            REQUIRE(*line.symbol.name && strstr(each, line.symbol.name));
    }
    return 0;
}
