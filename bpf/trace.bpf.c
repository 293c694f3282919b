/* Runs in the kernel each time a traced probe fires: reads its arguments, and puts one record in the ring. */
#include "collect/trace/trace_layout.h"

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* The kernel lends its memory-reading helpers only to programs under a GPL-compatible licence. */
char licence[] SEC("license") = "Dual BSD/GPL";

#define FIRST_PID_NAMESPACE 0xeffffffcU

enum {
    NAMESPACE_DEPTH_LIMIT = 32,
    DRAFT_COUNT = 128,
    DRAFT_TRIES = 32,
    LAST_STRING_START = TRACE_ARGUMENT_LIMIT * 8 + (TRACE_ARGUMENT_LIMIT - 1) * TRACE_STRING_LIMIT,
};

/* These structs declare only the fields that are read. libbpf finds them in the running kernel. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct ns_common {
    unsigned inum;
};
struct pid_namespace {
    struct ns_common ns;
};
struct upid {
    int nr;
    struct pid_namespace *ns;
};
struct pid {
    unsigned level;
    struct upid numbers[1];
};
struct task_struct {
    struct task_struct *group_leader;
    struct pid *thread_pid;
};
#pragma clang attribute pop

/* The program can sleep or be preempted, so a record is built in a draft that it claims, not in one of its CPU's. */
struct draft {
    __u64 is_taken;
    struct trace_record record;
    union {
        __u64 values[TRACE_ARGUMENT_LIMIT];
        char bytes[LAST_STRING_START + TRACE_STRING_LIMIT + 8];
    };
};

#define ARRAY(name, value_type, count)                                                                                 \
    struct {                                                                                                           \
        __uint(type, BPF_MAP_TYPE_ARRAY);                                                                              \
        __uint(max_entries, count);                                                                                    \
        __type(key, __u32);                                                                                            \
        __type(value, value_type);                                                                                     \
    } name SEC(".maps")

ARRAY(states, struct trace_state, 1);
ARRAY(sites, struct trace_site, TRACE_SITE_LIMIT);
ARRAY(drafts, struct draft, DRAFT_COUNT);

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __always_inline __u32 number_in(__u64 namespace, struct pid *pid)
{
    unsigned level = BPF_CORE_READ(pid, level);
    char *numbers = (char *)pid + bpf_core_field_offset(pid->numbers);
    for (unsigned i = 0; i <= NAMESPACE_DEPTH_LIMIT && i <= level; i++) {
        struct upid *number = (struct upid *)(numbers + i * bpf_core_type_size(struct upid));
        if (BPF_CORE_READ(number, ns, ns.inum) == namespace)
            return BPF_CORE_READ(number, nr);
    }
    return 0;
}

/*
 * Returns the pid, shifted up by 32 bits, and the tid. bpf_get_ns_current_pid_tgid would fail in a namespace below
 * ours.
 */
__noinline __u64 current_ids(__u64 namespace)
{
    if (namespace == FIRST_PID_NAMESPACE)
        return bpf_get_current_pid_tgid();
    struct task_struct *task = (struct task_struct *)bpf_get_current_task();
    return (__u64)number_in(namespace, BPF_CORE_READ(task, group_leader, thread_pid)) << 32 |
           number_in(namespace, BPF_CORE_READ(task, thread_pid));
}

/* Returns DRAFT_COUNT if all are taken. */
__noinline __u32 claim_draft(void)
{
    __u32 first = bpf_get_smp_processor_id() * 2;
    for (__u32 i = 0; i < DRAFT_TRIES; i++) {
        __u32 number = (first + i) % DRAFT_COUNT, key = number;
        struct draft *draft = bpf_map_lookup_elem(&drafts, &key);
        if (draft && __sync_val_compare_and_swap(&draft->is_taken, 0, 1) == 0)
            return number;
    }
    return DRAFT_COUNT;
}

static __always_inline __u64 register_at(void *registers, __s16 offset)
{
    __u64 value = 0;
    if (offset >= 0)
        bpf_probe_read_kernel(&value, sizeof value, (char *)registers + offset);
    return value;
}

static __always_inline bool read_number(void *registers, const struct trace_argument *argument, __u64 *value)
{
    __u64 operand = argument->offset + register_at(registers, argument->base) +
                    register_at(registers, argument->index) * argument->scale;
    *value = argument->in_memory ? 0 : operand;
    if (argument->in_memory)
        return bpf_copy_from_user(value, ((argument->size - 1) & 7) + 1, (void *)operand) == 0;
    return argument->read != READ_NOTHING;
}

/* Returns the string's length, cut to TRACE_STRING_LIMIT, or a negative number on failure. */
static __always_inline long read_string(char *to, const char *from)
{
    long size = bpf_probe_read_user_str(to, TRACE_STRING_LIMIT + 1, from);
    if (size < 0) {
        /* That helper takes no page faults, and a constant's page may never have been touched. */
        bpf_copy_from_user(to, 1, from);
        bpf_copy_from_user(to, 1, from + TRACE_STRING_LIMIT);
        size = bpf_probe_read_user_str(to, TRACE_STRING_LIMIT + 1, from);
    }
    /* The size includes the terminator, but Debian 12's kernel, among others, gives 0 for an empty string. */
    return size ? size - 1 : 0;
}

static __always_inline long read_counted_string(char *to, const char *from, __u64 length)
{
    /* Only the low half counts, since the length may be an int. */
    length = (__u32)length;
    barrier_var(length);
    if (length > TRACE_STRING_LIMIT)
        length = TRACE_STRING_LIMIT;
    return bpf_copy_from_user(to, length, from) ? -1 : (long)length;
}

static __always_inline void append_string(struct draft *draft, __u64 i, enum trace_read read)
{
    __u64 used = draft->record.size;
    if ((read != READ_STRING && read != READ_COUNTED_STRING) || used > LAST_STRING_START)
        return;
    const char *from = (const char *)draft->values[i];
    long length = -1;
    if (read == READ_STRING && from)
        length = read_string(draft->bytes + used, from);
    else if (from && i + 1 < TRACE_ARGUMENT_LIMIT)
        length = read_counted_string(draft->bytes + used, from, (&draft->values[i])[1]);
    if (length < 0 && from)
        draft->record.unreadable |= 1 << i;
    draft->values[i] = length < 0 ? TRACE_NO_STRING : length;
    draft->record.size += length < 0 ? 0 : length;
}

SEC("uprobe.s")
int on_probe(void *registers)
{
    __u64 time = bpf_ktime_get_ns(), cookie = bpf_get_attach_cookie(registers);
    __u32 zero = 0, site_number = (__u32)cookie;
    struct trace_state *state = bpf_map_lookup_elem(&states, &zero);
    const struct trace_site *site = bpf_map_lookup_elem(&sites, &site_number);
    if (!state || !site)
        return 0;
    /* After vfork, a child runs in its parent's memory, and so through its parent's probes as well as its own. */
    __u64 ids = current_ids(state->pid_namespace);
    if (ids >> 32 != cookie >> 32)
        return 0;
    __u32 draft_number = claim_draft();
    struct draft *draft = bpf_map_lookup_elem(&drafts, &draft_number);
    if (!draft) {
        __sync_fetch_and_add(&state->dropped, 1);
        return 0;
    }
    draft->record = (struct trace_record){
        .time = time, .pid = ids >> 32, .tid = (__u32)ids, .site = (__u32)cookie, .size = site->count * 8};
    for (__u64 i = 0; i < TRACE_ARGUMENT_LIMIT && i < site->count; i++)
        draft->record.unreadable |= !read_number(registers, &site->arguments[i], &draft->values[i]) << i;
    for (__u64 i = 0; i < TRACE_ARGUMENT_LIMIT && i < site->count; i++)
        append_string(draft, i, site->arguments[i].read);

    __u64 size = draft->record.size;
    draft->record.dropped = state->dropped;
    /* A wakeup costs more than the rest of a hit, so hotasm polls, and is woken only when the ring fills. */
    __u64 wake =
        bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) >= state->wake_level ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;
    if (size > sizeof draft->bytes || bpf_ringbuf_output(&ring, &draft->record, sizeof draft->record + size, wake))
        __sync_fetch_and_add(&state->dropped, 1);
    __sync_lock_test_and_set(&draft->is_taken, 0);
    return 0;
}
