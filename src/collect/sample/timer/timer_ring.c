#include "collect/sample/timer/timer_ring.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/os/process.h"
#include "collect/sample/timer/timer_loading.h"
#include "formats/proc_maps.h"

#include <sys/stat.h>
#include <unistd.h>

/* A slot that stays unfinished for this many drains belongs to a thread that died in its handler. */
enum {
    STALL_LIMIT = 20,
    MAPPING_LINE_LIMIT = 8192,
    THREAD_NAME_LIMIT = 1 << 16,
    MAPPING_LIMIT = 1 << 16,
    FORK_LIMIT = 1 << 16
};

/* No system gives out pids this high. */
enum { FIRST_INVENTED_PID = 1 << 30 };

/* A process of another pid namespace that has ended already gets an invented pid, so that its samples still count. */
static struct agent_identity identify_foreign_process(int fd, const struct timer_header *header)
{
    struct stat file;
    if (fstat(fd, &file))
        return (struct agent_identity){0};
    pid_t pid = timer_find_process(header->pid, header->pid_namespace, file.st_uid);
    if (!pid)
        return (struct agent_identity){
            .pid =
                FIRST_INVENTED_PID + hash_bytes(header, offsetof(struct timer_header, problems)) % FIRST_INVENTED_PID};
    return (struct agent_identity){.pid = (uint32_t)pid,
                                   .clock_shift = process_clock_offset(0) - process_clock_offset(pid)};
}

static void tell_agent(const struct timer_ring *ring, uint64_t collected)
{
    /* If this fails, the agent goes by the lock on the inbox alone. */
    ssize_t ignored = pwrite(ring->fd, &collected, sizeof collected, offsetof(struct timer_header, collected));
    (void)ignored;
}

static bool is_new_fork(struct timer_ring *ring, const struct fork_record *fork)
{
    if (!ring->known_forks)
        return true;
    if (map_get(ring->known_forks, fork->pid, fork->time))
        return false;
    if (ring->known_forks->count > FORK_LIMIT)
        map_free(ring->known_forks);
    map_set(ring->known_forks, fork->pid, fork->time, 1);
    return true;
}

/* A process inherits code through ancestors that may have no samples, and so no ring to tell of their forks. */
static void deliver_forks(struct timer_ring *ring, struct capture *capture, const struct timer_fork *forks)
{
    for (size_t i = TIMER_FORK_LIMIT; i--;) {
        uint32_t pid = i ? (uint32_t)forks[i - 1].parent_pid : ring->identity.pid,
                 parent = (uint32_t)forks[i].parent_pid;
        struct fork_record fork = {.time = forks[i].time + (uint64_t)ring->identity.clock_shift,
                                   .pid = pid,
                                   .tid = pid,
                                   .parent_pid = parent,
                                   .parent_tid = parent};
        if (pid && parent && is_new_fork(ring, &fork))
            capture_fork(capture, &fork);
    }
}

static bool identify_process(struct timer_ring *ring, struct sample_sink *sink, const struct timer_header *header)
{
    ring->identity = inbox_identify(ring->fd, header->pid, header->pid_namespace);
    if (!ring->identity.shares_our_pids)
        ring->identity = identify_foreign_process(ring->fd, header);
    uint32_t pid = ring->identity.pid;
    if (header->version != TIMER_VERSION || !pid)
        return false;
    ring->started = header->started ? header->started + (uint64_t)ring->identity.clock_shift : 0;
    if (header->forks[0].parent_pid && ring->identity.shares_our_pids)
        deliver_forks(ring, sink->capture, header->forks);
    else if (ring->started)
        capture_exec(sink->capture, pid, ring->started);
    return true;
}

/* A copy that the agent has lapped, by the time that it is read, is of no use. */
static void read_stack(struct timer_ring *ring, const struct call_convention *convention, uint64_t end,
                       struct snapshot *snapshot)
{
    struct timer_stack tail;
    uint64_t head, offset = ring->stacks_size ? (end - 1) % ring->stacks_size + 1 : 0;
    if (!convention || !end || offset < sizeof tail)
        return;
    offset += offsetof(struct timer_file, stacks) - sizeof tail;
    if (!file_read_at(ring->fd, &tail, sizeof tail, offset) || tail.size > tail.room || tail.room > TIMER_COPY_LIMIT)
        return;
    uint8_t *stack = buffer_reserve(&ring->stack, tail.size + 1);
    if (!file_read_at(ring->fd, stack, tail.size, offset - tail.room) ||
        !file_read_at(ring->fd, &head, sizeof head, offsetof(struct timer_header, stacks_head)) ||
        head - (end - sizeof tail - tail.room) > ring->stacks_size)
        return;
    for (size_t i = 0; i < convention->signal_registers.size; i++)
        registers_set(&snapshot->registers, convention->signal_registers.data[i], tail.registers[i]);
    snapshot->stack = (struct bytes){.data = stack, .size = tail.size};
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
    read_stack(ring, sink->walker.convention, slot->sample.stack_end, &snapshot);
    sink_add_snapshot(sink, &snapshot);
    ring->offers.cpu_time = saturating_add(ring->offers.cpu_time, slot->sample.period);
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
    sink_add_loss(sink, (struct loss_record){.time = time,
                                             .event = 0,
                                             .kind = LOSS_SAMPLES,
                                             .count = count,
                                             .duration = loss_duration(MAX(ring->delivered_at, ring->started), time)});
}

static bool read_slot(const struct timer_ring *ring, uint64_t number, struct timer_slot *slot)
{
    if (!file_read_at(ring->fd, slot, sizeof *slot,
                      offsetof(struct timer_file, slots) + number % TIMER_SLOT_COUNT * sizeof *slot))
        return false;
    slot->time += (uint64_t)ring->identity.clock_shift;
    return true;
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
    ring->stacks_size = header.stacks_size;
    struct timer_slot slot;
    /* A full ring keeps its newest slots, so the loss ended at the oldest of those. */
    if (header.head - ring->tail > TIMER_SLOT_COUNT) {
        bool has_oldest = read_slot(ring, header.head - TIMER_SLOT_COUNT, &slot);
        skip_lost(ring, sink, header.head - ring->tail - TIMER_SLOT_COUNT,
                  has_oldest ? MIN(slot.time, horizon) : horizon);
    }
    while (ring->tail < header.head) {
        if (!read_slot(ring, ring->tail, &slot))
            return false;
        bool is_whole = slot.sequence == ring->tail + 1;
        if (slot.sequence <= ring->tail + 1 && (!is_whole || slot.time > horizon) && ring->stalls++ < STALL_LIMIT)
            break;
        if (!is_whole || slot.time > horizon) {
            skip_lost(ring, sink, 1, horizon);
            continue;
        }
        (slot.type == TIMER_SAMPLE ? deliver_sample : deliver_mapping)(ring, sink, &slot);
        ring->delivered_at = slot.time;
        ring->tail++;
        ring->stalls = 0;
    }
    if (header.collected != ring->tail)
        tell_agent(ring, ring->tail);
    timer_offers_drain(&ring->offers, ring->fd, ring->identity, sink);
    return true;
}

void timer_ring_close(struct timer_ring *ring)
{
    if (ring->identity.pid)
        tell_agent(ring, TIMER_DISMISSED);
    file_close(&ring->fd);
    buffer_free(&ring->mapping_line);
    buffer_free(&ring->stack);
    map_free(&ring->thread_names);
    map_free(&ring->mapping_starts);
}
