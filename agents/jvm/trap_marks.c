#include "jvm/trap_marks.h"

#include "jvm/vm_structs.h"

#include <string.h>

#define REASON_PREFIX "Deoptimization::Reason_"
#define IS_BYTECODE (UINT32_C(1) << 31)
#define WAS_RECOMPILED (UINT32_C(1) << 31)

enum { REASON_LIMIT = 64, LAST_TAG = 13, RECORDED_REASON_LIMIT = 8 };

static struct {
    struct vm_field profile, counts, entries, entries_size, constants, bytecodes_size;
    bool entries_have_traps;
    const char *reasons[REASON_LIMIT];
    size_t reason_count;
} layout;

static void add_reason(const char *name, int64_t value)
{
    const char *reason = name + strlen(REASON_PREFIX);
    if (value <= 0 || value >= REASON_LIMIT)
        return;
    /* The last reason, where a JDK has it, is counted elsewhere. */
    if (strcmp(reason, "LIMIT") == 0 || strcmp(reason, "tenured") == 0)
        layout.reason_count =
            layout.reason_count && layout.reason_count < (size_t)value ? layout.reason_count : (size_t)value;
    else if (!strstr(reason, "LIMIT") && !strstr(reason, "LENGTH"))
        layout.reasons[value] = reason;
}

void trap_marks_prepare(void)
{
    layout.profile = vm_field("Method", "_method_data");
    layout.counts = vm_field("MethodData", "_compiler_counters._trap_hist._array[0]");
    if (!layout.counts.exists)
        layout.counts = vm_field("MethodData", "_trap_hist._array[0]");
    layout.entries = vm_field("MethodData", "_data[0]");
    layout.entries_size = vm_field("MethodData", "_data_size");
    layout.constants = vm_field("Method", "_constMethod");
    layout.bytecodes_size = vm_field("ConstMethod", "_code_size");
    struct vm_field traps = vm_field("DataLayout", "_header._struct._traps");
    layout.entries_have_traps = traps.exists && traps.offset == sizeof(uint32_t) && layout.entries.exists;
    vm_visit_constants(REASON_PREFIX, add_reason);
}

/*
 * The sizes of entries vary with the JDK and its flags, so every word is tried as the head of one. No counter, pointer
 * or displacement has both a tag and an index within the method below, and a trap's state above.
 */
static void add_bytecodes(const char *method, const char *profile, struct scratch *marks)
{
    uint16_t bytecodes_size = (uint16_t)vm_read(vm_read_pointer(method, layout.constants), layout.bytecodes_size);
    int64_t size = vm_read(profile, layout.entries_size);
    struct {
        uint8_t tag, flags;
        uint16_t bci;
        uint32_t traps;
    } head;
    for (int64_t at = 0; at + (int64_t)sizeof head <= size; at += (int64_t)sizeof head) {
        memcpy(&head, profile + layout.entries.offset + at, sizeof head);
        bool has_state = head.traps - WAS_RECOMPILED < RECORDED_REASON_LIMIT || head.traps == UINT32_MAX;
        if (has_state && head.tag && head.tag <= LAST_TAG && head.bci < bytecodes_size)
            scratch_add(marks, &(uint32_t){IS_BYTECODE | head.bci}, sizeof(uint32_t));
    }
}

void trap_marks_add(const char *method, struct scratch *marks)
{
    const char *profile = layout.counts.exists ? vm_read_pointer(method, layout.profile) : NULL;
    size_t before = marks->size;
    for (uint32_t reason = 1; profile && reason < layout.reason_count; reason++) {
        uint8_t count = (uint8_t)profile[layout.counts.offset + reason];
        if (count)
            scratch_add(marks, &(uint32_t){reason << 8 | count}, sizeof(uint32_t));
    }
    if (profile && marks->size > before && layout.entries_have_traps)
        add_bytecodes(method, profile, marks);
}

int trap_mark_bci(uint32_t mark)
{
    return mark & IS_BYTECODE ? (int)(mark & UINT16_MAX) : -1;
}

const char *trap_mark_reason(uint32_t mark)
{
    const char *reason = mark >> 8 < REASON_LIMIT ? layout.reasons[mark >> 8] : NULL;
    return reason ? reason : "";
}
