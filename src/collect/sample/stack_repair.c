#include "collect/sample/stack_repair.h"

#include "base/clock.h"
#include "isa/frames.h"
#include "isa/isa.h"

/* Generated code comes and goes, so a copy of a page is taken again after this long. */
#define PAGE_LIFE (200 * MILLISECOND)

enum { PAGE = 4096, OVERLAP = 16, PAGE_LIMIT = 8192, WORD = 8, LONGEST_STUB = 128, STEP_LIMIT = 64 };

struct code_page {
    uint64_t read_at;
    size_t size; /* This includes some of the next page, if there is one, for an instruction that straddles the two. */
    struct map rules;
    uint8_t bytes[PAGE + OVERLAP];
};

struct walk {
    struct stack_repair *repair;
    const struct snapshot *snapshot;
    uint64_t address, stack_pointer, frame_pointer;
    uint64_t chain_pointer; /* This is the frame from which the kernel took the caller `chain_next`. */
    uint32_t chain_next;
};

static void forget_pages(struct stack_repair *repair)
{
    struct code_page *page;
    for (size_t at = 0; (page = map_next_pointer(&repair->pages, &at));) {
        map_free(&page->rules);
        free(page);
    }
    map_free(&repair->pages);
}

/* Once the process is gone, the last copy has to do. */
static void refresh(const struct walk *walk, struct code_page *page, uint64_t start)
{
    uint8_t now[PAGE + OVERLAP];
    size_t size = sizeof now;
    page->read_at = walk->snapshot->sample.time;
    while (size >= PAGE && !walk->repair->read_memory(walk->snapshot->sample.pid, start, now, size))
        size -= OVERLAP;
    if (size >= PAGE && (size != page->size || memcmp(now, page->bytes, size) != 0)) {
        memcpy(page->bytes, now, page->size = size);
        map_free(&page->rules);
    }
}

static struct code_page *page_at(const struct walk *walk, uint64_t address)
{
    struct code_page *page = map_get_pointer(&walk->repair->pages, address / PAGE, walk->snapshot->sample.pid);
    bool is_new = !page;
    if (is_new) {
        page = memory_zeroed(1, sizeof *page);
        map_set_pointer(&walk->repair->pages, address / PAGE, walk->snapshot->sample.pid, page);
    }
    if (is_new || walk->snapshot->sample.time > page->read_at + PAGE_LIFE)
        refresh(walk, page, address / PAGE * PAGE);
    return page;
}

static struct bytes code_at(void *walk, uint64_t address)
{
    const struct code_page *page = page_at(walk, address);
    return page->size ? (struct bytes){.data = page->bytes + address % PAGE, .size = page->size - address % PAGE}
                      : (struct bytes){0};
}

static uint64_t pack(struct frame_rule rule)
{
    return (uint64_t)rule.return_offset << 36 | (uint64_t)rule.pointer_offset << 8 | (uint64_t)rule.kind << 2 |
           (uint64_t)rule.restores_pointer << 1 | 1;
}

static struct frame_rule rule_here(struct walk *walk)
{
    struct map *rules = &page_at(walk, walk->address)->rules;
    uint64_t packed = map_get(rules, walk->address, 0);
    if (!packed)
        map_set(rules, walk->address, 0,
                packed = pack(x86_frame_rule((struct code_reader){.at = code_at, .context = walk}, walk->address)));
    return (struct frame_rule){.kind = (enum frame_kind)(packed >> 2 & 3),
                               .return_offset = (uint32_t)(packed >> 36),
                               .restores_pointer = packed & 2,
                               .pointer_offset = packed >> 8 & 0xfffffff};
}

/* Moves the walk to the caller. Returns false if that cannot be established, as at the end of the copy. */
static bool step(struct walk *walk)
{
    struct frame_rule rule = rule_here(walk);
    uint64_t return_slot = walk->stack_pointer + rule.return_offset;
    uint64_t pointer_slot = walk->stack_pointer + rule.pointer_offset;
    if (rule.kind == FRAME_BY_POINTER) {
        pointer_slot = walk->frame_pointer;
        return_slot = pointer_slot + WORD;
        rule.restores_pointer = true;
    }
    uint64_t caller, pointer = walk->frame_pointer;
    if (rule.kind == FRAME_UNKNOWN || return_slot < walk->stack_pointer ||
        !snapshot_read_stack(walk->snapshot, return_slot, &caller) ||
        (rule.restores_pointer && !snapshot_read_stack(walk->snapshot, pointer_slot, &pointer)))
        return false;
    if (rule.restores_pointer && pointer_slot == walk->chain_pointer && return_slot == pointer_slot + WORD) {
        walk->chain_pointer = pointer;
        walk->chain_next++;
    } else {
        struct instruction call = x86_call_before((struct code_reader){.at = code_at, .context = walk}, caller);
        bool calls_this_stub = call.has_target && walk->address - call.target < LONGEST_STUB;
        if (call.flow != FLOW_CALL || (rule.kind == FRAME_STUB && !calls_this_stub))
            return false;
    }
    walk->address = caller;
    walk->stack_pointer = return_slot + WORD;
    walk->frame_pointer = pointer;
    return true;
}

static void add_callers(struct stack_repair *repair, const struct sample *sample, uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < to; i++)
        vector_push(&repair->callers, sample->callers[i]);
}

bool stack_repair_suits_host(void)
{
    return isa_find(isa_host_name()) == isa_find("x86_64");
}

void stack_repair_apply(struct stack_repair *repair, struct snapshot *snapshot)
{
    if (!snapshot_knows(snapshot, SNAPSHOT_FRAME_POINTER) || !snapshot_knows(snapshot, SNAPSHOT_STACK_POINTER) ||
        !snapshot_knows(snapshot, SNAPSHOT_PROGRAM_COUNTER))
        return;
    struct sample *sample = &snapshot->sample;
    uint32_t chain_start = sample->kernel_caller_count + (sample->mode != MODE_USER);
    if (!sample->callers || chain_start > sample->caller_count)
        return;
    if (repair->pages.count > PAGE_LIMIT)
        forget_pages(repair);
    struct walk walk = {.repair = repair,
                        .snapshot = snapshot,
                        .address = snapshot->registers[SNAPSHOT_PROGRAM_COUNTER],
                        .stack_pointer = snapshot->registers[SNAPSHOT_STACK_POINTER],
                        .frame_pointer = snapshot->registers[SNAPSHOT_FRAME_POINTER],
                        .chain_pointer = snapshot->registers[SNAPSHOT_FRAME_POINTER],
                        .chain_next = chain_start};
    repair->samples++;
    repair->unreadable += !page_at(&walk, walk.address)->size;
    repair->callers.count = 0;
    add_callers(repair, sample, 0, chain_start);
    while (repair->callers.count < chain_start + STEP_LIMIT && step(&walk))
        vector_push(&repair->callers, walk.address);
    /* Where a function had another use for the frame pointer, the kernel followed something else. */
    if (walk.frame_pointer == walk.chain_pointer && walk.frame_pointer >= walk.stack_pointer)
        add_callers(repair, sample, walk.chain_next, sample->caller_count);
    sample->callers = repair->callers.count ? repair->callers.items : sample->callers;
    sample->caller_count = (uint32_t)repair->callers.count;
}

void stack_repair_free(struct stack_repair *repair)
{
    forget_pages(repair);
    vector_free(&repair->callers);
}
