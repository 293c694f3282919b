/* The input as a record of a perf ring, and as a line of /proc/PID/maps, which a timer agent may send. */
#include "fuzz.h"

#include "formats/perf_record.h"
#include "formats/proc_maps.h"
#include "isa/isa.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = cursor_over((struct bytes){.data = data, .size = size});
    uint64_t sample_type = cursor_u32(&input);
    struct perf_record record;
    struct bytes bytes = cursor_rest(&input);
    for (struct cursor records = cursor_over(bytes); cursor_left(&records);)
        REQUIRE(perf_record_take(&records).size);
    bool is_parsed = perf_record_parse(bytes, sample_type, &record);
    AUTO(vector_free) address_vector callers = {0};
    if (is_parsed && record.kind == PERF_SAMPLE) {
        perf_record_read_callers(&record, &callers);
        REQUIRE(record.sample.kernel_caller_count <= record.sample.caller_count);
        struct snapshot snapshot = snapshot_of_sample(record.sample);
        const struct perf_layout layout = {.sample_type = sample_type, .user_registers = size % 2 ? 0xff01ff : 0x1c0};
        perf_record_read_thread_state(&record, &layout, call_convention_find(isa_find("x86_64")), &snapshot);
        touch(snapshot.stack.data, snapshot.stack.size);
    }
    if (is_parsed && record.kind == PERF_MAPPING) {
        touch(record.mapping.path, strlen(record.mapping.path));
        touch(record.mapping.build_id.data, record.mapping.build_id.size);
    }
    AUTO_FREE char *line = memcpy(memory_zeroed(size + 1, 1), data, size);
    struct mapping_event mapping;
    REQUIRE(!proc_maps_parse_line(line, &mapping) || (mapping.size && *mapping.path));
    return 0;
}
