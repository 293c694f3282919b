#include "fuzz.h"

#include "formats/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(perf_map_free) struct perf_map map = {0};
    struct cursor input = cursor_over((struct bytes){.data = data, .size = size});
    for (struct code_load load; perf_map_next(&map, &input, size % 2, &load);) {
        REQUIRE(load.code.size && load.code.size <= CODE_SIZE_LIMIT &&
                load.code.address + load.code.size > load.code.address);
        touch(load.code.name, strlen(load.code.name));
    }
    REQUIRE(map.bad_lines <= map.lines);
    return 0;
}
