#include "jvm/code_cache.h"

#include "jvm/dependencies.h"
#include "jvm/losses.h"
#include "jvm/vm_structs.h"

enum { FREE_SEGMENT = 0xff, NOT_OSR = -1, HIGHEST_TIER = 4, HEAP_LIMIT = 16 };

static struct {
    struct vm_field heap, heaps, array_length, array_data;
    struct vm_field memory, segment_map, segment_shift, low, high;
    struct vm_field size, code_start, code_offset, tier, compile_id, entry_bci, stub_offset, entry_point, entry_offset;
    struct vm_field faults_start, faults_end, immutable_data;
    struct vm_field frame_size, frame_complete, original_address;
    struct vm_field method, constants, bytecodes_size, state, dependencies_start, handlers_start;
    size_t block_header_size;
    bool is_complete;
} layout;

static struct vm_field either(struct vm_field first, struct vm_field second)
{
    return first.exists ? first : second;
}

static void check_highest_tier(const char *name, int64_t value)
{
    layout.is_complete &= value == HIGHEST_TIER;
}

void code_cache_prepare(void)
{
    layout.heap = vm_field("CodeCache", "_heap");
    layout.heaps = vm_field("CodeCache", "_heaps");
    layout.array_length = either(vm_field("GrowableArrayBase", "_len"), vm_field("GenericGrowableArray", "_len"));
    layout.array_data = vm_field("GrowableArray<int>", "_data");
    layout.memory = vm_field("CodeHeap", "_memory");
    layout.segment_map = vm_field("CodeHeap", "_segmap");
    layout.segment_shift = vm_field("CodeHeap", "_log2_segment_size");
    layout.low = vm_field("VirtualSpace", "_low");
    layout.high = vm_field("VirtualSpace", "_high");
    layout.size = vm_field("CodeBlob", "_size");
    layout.code_start = vm_field("CodeBlob", "_code_begin");
    layout.code_offset = vm_field("CodeBlob", "_code_offset");
    layout.tier = vm_field("nmethod", "_comp_level");
    layout.compile_id = vm_field("nmethod", "_compile_id");
    layout.entry_bci = vm_field("nmethod", "_entry_bci");
    layout.stub_offset = vm_field("nmethod", "_stub_offset");
    layout.entry_point = vm_field("nmethod", "_verified_entry_point");
    layout.entry_offset = vm_field("nmethod", "_verified_entry_offset");
    layout.faults_start = vm_field("nmethod", "_nul_chk_table_offset");
    layout.immutable_data = vm_field("nmethod", "_immutable_data");
    layout.faults_end =
        vm_field("nmethod", layout.immutable_data.exists ? "_handler_table_offset" : "_nmethod_end_offset");
    layout.frame_size = vm_field("CodeBlob", "_frame_size");
    layout.frame_complete = vm_field("CodeBlob", "_frame_complete_offset");
    layout.original_address = vm_field("nmethod", "_orig_pc_offset");
    layout.method = either(vm_field("nmethod", "_method"), vm_field("CompiledMethod", "_method"));
    layout.constants = vm_field("Method", "_constMethod");
    layout.bytecodes_size = vm_field("ConstMethod", "_code_size");
    layout.state = vm_field("nmethod", "_state");
    layout.dependencies_start = vm_field("nmethod", "_dependencies_offset");
    layout.handlers_start = vm_field("nmethod", "_handler_table_offset");
    layout.block_header_size = vm_type_size("HeapBlock");
    layout.is_complete = layout.memory.exists && layout.segment_map.exists && layout.segment_shift.width &&
                         layout.low.exists && layout.high.exists && layout.size.width && layout.tier.width &&
                         layout.compile_id.width && layout.block_header_size &&
                         (layout.code_start.exists || layout.code_offset.width);
    vm_visit_constants("CompLevel_full_optimization", check_highest_tier);
}

/* Each byte of the segment map says how many segments to step back towards the start of its block. */
static const char *blob_in_heap(const char *heap, const char *address)
{
    const char *low = vm_read_pointer(heap + layout.memory.offset, layout.low);
    if (address < low || address >= vm_read_pointer(heap + layout.memory.offset, layout.high))
        return NULL;
    const uint8_t *map = (const uint8_t *)vm_read_pointer(heap + layout.segment_map.offset, layout.low);
    int64_t shift = vm_read(heap, layout.segment_shift);
    size_t segment = (size_t)(address - low) >> shift;
    while (map[segment]) {
        if (map[segment] == FREE_SEGMENT || map[segment] > segment)
            return NULL;
        segment -= map[segment];
    }
    return low + (segment << shift) + layout.block_header_size;
}

static const char *blob_at(const char *address)
{
    const char *only_heap = vm_read_pointer(NULL, layout.heap), *heaps = vm_read_pointer(NULL, layout.heaps);
    if (only_heap)
        return blob_in_heap(only_heap, address);
    const char *const *each = (const char *const *)vm_read_pointer(heaps, layout.array_data);
    int64_t count = each ? vm_read(heaps, layout.array_length) : 0;
    const char *blob = NULL;
    for (int64_t i = 0; !blob && i < count && i < HEAP_LIMIT; i++)
        blob = blob_in_heap(each[i], address);
    return blob;
}

static uint64_t offset_within(const struct spool_load *load, uintptr_t address)
{
    return address - load->address < load->size ? address - load->address : 0;
}

static struct spool_frame frame_of(const char *blob)
{
    int64_t words = vm_read(blob, layout.frame_size), complete = vm_read(blob, layout.frame_complete);
    return (struct spool_frame){.size = words > 0 ? (uint32_t)words * sizeof(void *) : 0,
                                .complete_offset = complete > 0 ? (uint32_t)complete : 0,
                                .is_hotspots = true};
}

static uintptr_t code_start_of(const char *blob)
{
    return layout.code_start.exists ? (uintptr_t)vm_read_pointer(blob, layout.code_start)
                                    : (uintptr_t)blob + (uint64_t)vm_read(blob, layout.code_offset);
}

static uintptr_t end_of(const char *blob)
{
    return (uintptr_t)blob + (uint64_t)vm_read(blob, layout.size);
}

struct spool_frame code_cache_stub_frame(const void *code)
{
    const char *blob = layout.is_complete ? blob_at(code) : NULL;
    bool holds_code = blob && code_start_of(blob) > (uintptr_t)blob && code_start_of(blob) <= (uintptr_t)code &&
                      (uintptr_t)code < end_of(blob);
    return frame_of(holds_code ? blob : NULL);
}

/* The JVM has told where the code starts and ends, so a header that agrees is the method's own. */
static bool is_header_of(const char *blob, const struct spool_load *load)
{
    return blob && code_start_of(blob) == load->address && end_of(blob) >= load->address + load->size &&
           vm_read(blob, layout.tier) >= -1 && vm_read(blob, layout.tier) <= HIGHEST_TIER;
}

bool code_cache_describe(struct spool_load *load)
{
    const char *blob = layout.is_complete ? blob_at((const char *)(uintptr_t)load->address) : NULL;
    if (!is_header_of(blob, load)) {
        losses_report(LOSS_OF_TIERS);
        return false;
    }
    int64_t tier = vm_read(blob, layout.tier), bci = layout.entry_bci.width ? vm_read(blob, layout.entry_bci) : NOT_OSR;
    load->flags |= SPOOL_HAS_TIER | (bci >= 0 ? SPOOL_OSR : 0);
    load->frame = frame_of(blob);
    load->frame.original_address_offset = (uint32_t)vm_read(blob, layout.original_address);
    load->tier = tier < 0 ? 0 : (uint64_t)tier;
    load->compile_id = (uint32_t)vm_read(blob, layout.compile_id);
    const char *constants = vm_read_pointer(vm_read_pointer(blob, layout.method), layout.constants);
    load->bytecode_size = (uint16_t)vm_read(constants, layout.bytecodes_size);
    load->osr_bci = bci >= 0 ? (uint64_t)bci : 0;
    load->stub_offset = offset_within(load, (uintptr_t)blob + (uint64_t)vm_read(blob, layout.stub_offset));
    load->entry_offset =
        offset_within(load, layout.entry_point.exists ? (uintptr_t)vm_read_pointer(blob, layout.entry_point)
                                                      : load->address + (uint16_t)vm_read(blob, layout.entry_offset));
    return true;
}

static const char *blob_of(const struct spool_load *load)
{
    return load->flags & SPOOL_HAS_TIER ? blob_at((const char *)(uintptr_t)load->address) : NULL;
}

const void *code_cache_method(const struct spool_load *load)
{
    return vm_read_pointer(blob_of(load), layout.method);
}

/* The state is a byte, though the tables of some JDKs give it no width. Code in use has 0, and -1 comes before that. */
bool code_cache_is_retired(const struct spool_load *load)
{
    const char *blob = blob_of(load);
    return blob && layout.state.exists && (int8_t)blob[layout.state.offset] > 0;
}

bool code_cache_uses_call_site(const struct spool_load *load, int java_version)
{
    const char *blob = blob_of(load);
    bool is_apart = layout.immutable_data.exists;
    const char *base = is_apart ? vm_read_pointer(blob, layout.immutable_data) : blob;
    int64_t start = vm_read(blob, layout.dependencies_start),
            end = vm_read(blob, is_apart ? layout.faults_start : layout.handlers_start);
    return base && (is_apart || start > 0) && start < end &&
           dependencies_have_call_site((const uint8_t *)base + start, (size_t)(end - start), java_version);
}

/* The table is a count and then pairs of offsets, or has no bytes at all. JDK 23 moved it out of the code cache. */
void code_cache_add_faults(const struct spool_load *load, struct line_encoder *lines)
{
    const char *blob = blob_of(load);
    const char *base = layout.immutable_data.exists ? vm_read_pointer(blob, layout.immutable_data) : blob;
    if (!base || !layout.faults_start.width || !layout.faults_end.width)
        return;
    int64_t start = vm_read(blob, layout.faults_start), end = vm_read(blob, layout.faults_end);
    const uint32_t *table = (const uint32_t *)(base + start);
    if (start < 0 || end - start < 12 || 4 + 8 * (int64_t)table[0] > end - start)
        return;
    /* Only padding may follow, except in the code of a JVMCI compiler on an older JDK. */
    if (vm_is_untested() && end - start != 8 + 8 * (int64_t)table[0])
        return;
    for (const uint32_t *pair = table + 1; pair < table + 1 + 2 * (size_t)table[0]; pair += 2)
        if (pair[0] < load->size && pair[1] < load->size)
            line_encoder_add_fault(lines, pair[0], pair[1]);
}

/* No description is read unless the sizes lead from each codelet to the next, and from the last to the very end. */
static bool codelets_fill(const char *at, const char *end, struct vm_field size)
{
    int64_t step = 0;
    while (at < end && (step = vm_read(at, size)) > 0 && step <= end - at)
        at += step;
    return step && at == end;
}

bool code_cache_visit_interpreter(codelet_visitor *visit)
{
    struct vm_field size = vm_field("InterpreterCodelet", "_size"),
                    name = vm_field("InterpreterCodelet", "_description");
    const char *queue = vm_read_pointer(NULL, vm_field("AbstractInterpreter", "_code"));
    const char *buffer = vm_read_pointer(queue, vm_field("StubQueue", "_stub_buffer"));
    size_t header_size = vm_type_size("InterpreterCodelet");
    if (!buffer || !size.width || !name.exists || !header_size)
        return false;
    const char *at = buffer + vm_read(queue, vm_field("StubQueue", "_queue_begin"));
    const char *end = buffer + vm_read(queue, vm_field("StubQueue", "_queue_end"));
    const intptr_t *flag = vm_flag("CodeEntryAlignment");
    uintptr_t alignment = flag && (*flag & 0xff) ? (uintptr_t)(*flag & 0xff) : 1;
    if (!codelets_fill(at, end, size))
        return false;
    for (int64_t step; at < end; at += step) {
        step = vm_read(at, size);
        const char *code = at + header_size + (-(uintptr_t)(at + header_size) & (alignment - 1));
        const char *description = vm_read_pointer(at, name);
        if (code < at + step)
            visit(description ? description : "Interpreter", code, (size_t)(at + step - code));
    }
    return true;
}
