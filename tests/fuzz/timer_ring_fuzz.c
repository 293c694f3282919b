/* The input as the file of a timer agent, which the profiled program can write to. */
#include "views.h"

#include "collect/os/host.h"
#include "collect/sample/timer/timer_ring.h"

/* No system has these pids, so the reader meets no real process. */
enum { PID = INT32_MAX, ANCESTOR_COUNT = 4, DRAIN_COUNT = 24 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct timer_header header = {0};
    size_t header_size = MIN(size, sizeof header);
    memcpy(&header, data, header_size);
    header.version = header.version == 1 ? TIMER_VERSION : header.version;
    header.pid = PID;
    for (struct timer_fork *fork = header.forks; fork < header.forks + TIMER_FORK_LIMIT; fork++)
        fork->parent_pid = fork->parent_pid ? PID - fork->parent_pid % ANCESTOR_COUNT : 0;
    header.pid_namespace = host_pid_namespace();
    AUTO(memory_file_close) struct memory_file file = memory_file_new();
    AUTO(memory_file_close) struct memory_file output = memory_file_new();
    REQUIRE(!file_write_all(file.fd, &header, sizeof header) &&
            !file_write_all(file.fd, data + header_size, size - header_size));
    AUTO_POINTER(writer_free) struct writer *writer = writer_new(output.fd, output.path, 1);
    writer_add(writer, &(struct record){.type = RECORD_EVENT, .event = {.name = "cpu-clock", .flags = EVENT_IS_TIME}});
    struct sample_sink sink;
    sink_open(&sink, writer, size % 2);
    sink.sampler_names_kernel = true;
    struct timer_ring ring = {.fd = file_take(&file.fd)};
    /* The reader waits for an unfinished slot over many drains. */
    for (uint64_t drain = 1; drain <= DRAIN_COUNT && timer_ring_drain(&ring, &sink, drain << 16);)
        drain++;
    timer_ring_close(&ring);
    sink_close(&sink);
    REQUIRE(writer_sample_count(writer) <= size / sizeof(struct timer_slot) * DRAIN_COUNT);
    REQUIRE(!writer_finish(writer, UINT64_C(1) << 32));
    check_views(output.path, size);
    return 0;
}
