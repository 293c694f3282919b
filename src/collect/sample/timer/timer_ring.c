#include "collect/sample/timer/timer_ring.h"

#include "base/clock.h"
#include "base/file.h"
#include "formats/proc_maps.h"

/* A slot that stays unfinished for this many drains belongs to a thread that died in its handler. */
enum { STALL_LIMIT = 20, MAPPING_LINE_LIMIT = 8192, THREAD_NAME_LIMIT = 1 << 16, MAPPING_LIMIT = 1 << 16 };

static bool identify_process(struct timer_ring *ring, struct sample_sink *sink, const struct timer_header *header)
{
    ring->identity = inbox_identify(ring->fd, header->pid, header->pid_namespace);
    uint32_t pid = ring->identity.pid;
    if (header->version != TIMER_VERSION || !pid)
        return false;
    ring->started = header->started ? header->started + (uint64_t)ring->identity.clock_shift : 0;
    if (header->parent_pid && ring->identity.shares_our_pids)
        capture_fork(sink->capture, &(struct fork_record){.time = ring->started,
                                                          .pid = pid,
                                                          .tid = pid,
                                                          .parent_pid = header->parent_pid,
                                                          .parent_tid = header->parent_pid});
    else if (ring->started)
        capture_exec(sink->capture, pid, ring->started);
    return true;
}

static void deliver_sample(struct timer_ring *ring, struct sample_sink *sink, const struct timer_slot *slot)
{
    char name[sizeof slot->sample.thread_name + 1] = {0};
    memcpy(name, slot->sample.thread_name, sizeof slot->sample.thread_name);
    uint64_t hash = hash_bytes(name, strlen(name)) | 1;
    if (ring->thread_names.count > THREAD_NAME_LIMIT)
        map_free(&ring->thread_names);
    if (map_get(&ring->thread_names, slot->tid, 0) != hash) {
        map_set(&ring->thread_names, slot->tid, 0, hash);
        writer_add(sink->writer,
                   &(struct record){
                       .type = RECORD_THREAD_NAME,
                       .thread_name = {.time = slot->time, .pid = ring->identity.pid, .tid = slot->tid, .name = name}});
    }
    struct snapshot snapshot = snapshot_of_sample((struct sample){.time = slot->time,
                                                                  .address = slot->sample.address,
                                                                  .period = slot->sample.period,
                                                                  .pid = ring->identity.pid,
                                                                  .tid = slot->tid});
    sink_add_snapshot(sink, &snapshot);
}

/*
 * A forked child starts with all that we know of its parent, even what the parent told of only after the fork, which
 * the recording does not hand down. So the first report of each mapping is always recorded.
 */
static bool record_if_new(struct timer_ring *ring, struct capture *capture, const struct mapping_event *mapping)
{
    if (ring->mapping_starts.count > MAPPING_LIMIT || map_get(&ring->mapping_starts, mapping->address, 0))
        return capture_mapping_if_new(capture, mapping);
    map_set(&ring->mapping_starts, mapping->address, 0, 1);
    capture_mapping(capture, mapping);
    return true;
}

static void deliver_mapping(struct timer_ring *ring, struct sample_sink *sink, const struct timer_slot *slot)
{
    struct buffer *line = &ring->mapping_line;
    if (slot->type == TIMER_MAPPING_START || line->size > MAPPING_LINE_LIMIT)
        line->size = 0;
    buffer_add(line, slot->text, sizeof slot->text);
    char *end = strchr(buffer_text(line), '\n');
    struct mapping_event mapping = {.time = slot->time, .pid = ring->identity.pid};
    if (!end)
        return;
    *end = 0;
    if (proc_maps_parse_line(buffer_text(line), &mapping) && record_if_new(ring, sink->capture, &mapping) &&
        !mapping.inode)
        capture_read_mappings(sink->capture, mapping.pid,
                              /* The other mappings tell what generated code calls, and where its jitdump is. */
                              slot->time);
    line->size = 0;
}

static void skip_lost(struct timer_ring *ring, struct sample_sink *sink, uint64_t count, uint64_t time)
{
    ring->tail += count;
    ring->stalls = 0;
    sink_add_loss(sink, (struct loss_record){.time = time, .event = 0, .kind = LOSS_SAMPLES, .count = count});
}

bool timer_ring_drain(struct timer_ring *ring, struct sample_sink *sink, uint64_t horizon)
{
    struct timer_header header;
    if (!file_read_at(ring->fd, &header, sizeof header, 0) || !header.version)
        return ring->stalls++ < STALL_LIMIT;
    if ((!ring->identity.pid && !identify_process(ring, sink, &header)) || header.head < ring->tail ||
        header.head - ring->tail > UINT32_MAX)
        return false;
    ring->problems = header.problems;
    if (header.head - ring->tail > TIMER_SLOT_COUNT)
        skip_lost(ring, sink, header.head - ring->tail - TIMER_SLOT_COUNT, horizon);
    while (ring->tail < header.head) {
        struct timer_slot slot;
        if (!file_read_at(ring->fd, &slot, sizeof slot,
                          offsetof(struct timer_file, slots) + ring->tail % TIMER_SLOT_COUNT * sizeof slot))
            return false;
        slot.time += (uint64_t)ring->identity.clock_shift;
        bool is_whole = slot.sequence == ring->tail + 1;
        if (slot.sequence <= ring->tail + 1 && (!is_whole || slot.time > horizon) && ring->stalls++ < STALL_LIMIT)
            break;
        if (!is_whole || slot.time > horizon) {
            skip_lost(ring, sink, 1, horizon);
            continue;
        }
        (slot.type == TIMER_SAMPLE ? deliver_sample : deliver_mapping)(ring, sink, &slot);
        ring->tail++;
        ring->stalls = 0;
    }
    return true;
}

void timer_ring_close(struct timer_ring *ring)
{
    file_close(&ring->fd);
    buffer_free(&ring->mapping_line);
    map_free(&ring->thread_names);
    map_free(&ring->mapping_starts);
}
