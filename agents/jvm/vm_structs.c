#include "jvm/vm_structs.h"

#include <dlfcn.h>
#include <string.h>

static struct {
    const char *fields, *types, *constants;
    size_t field_stride, field_type, field_name, field_declared, field_is_static, field_offset, field_address;
    size_t type_stride, type_name, type_size;
    size_t constant_stride, constant_name, constant_value;
} tables;

static const char *pointer_at(const void *object, size_t offset)
{
    const char *pointer;
    memcpy(&pointer, (const char *)object + offset, sizeof pointer);
    return pointer;
}

bool vm_structs_open(const void *inside_jvm)
{
    const struct {
        const char *symbol;
        void *value;
    } exports[] = {
        {.symbol = "gHotSpotVMStructEntryArrayStride", .value = &tables.field_stride},
        {.symbol = "gHotSpotVMStructEntryTypeNameOffset", .value = &tables.field_type},
        {.symbol = "gHotSpotVMStructEntryFieldNameOffset", .value = &tables.field_name},
        {.symbol = "gHotSpotVMStructEntryTypeStringOffset", .value = &tables.field_declared},
        {.symbol = "gHotSpotVMStructEntryIsStaticOffset", .value = &tables.field_is_static},
        {.symbol = "gHotSpotVMStructEntryOffsetOffset", .value = &tables.field_offset},
        {.symbol = "gHotSpotVMStructEntryAddressOffset", .value = &tables.field_address},
        {.symbol = "gHotSpotVMTypeEntryArrayStride", .value = &tables.type_stride},
        {.symbol = "gHotSpotVMTypeEntryTypeNameOffset", .value = &tables.type_name},
        {.symbol = "gHotSpotVMTypeEntrySizeOffset", .value = &tables.type_size},
        {.symbol = "gHotSpotVMTypes", .value = (void *)&tables.types},
        {.symbol = "gHotSpotVMStructs", .value = (void *)&tables.fields},
        {.symbol = "gHotSpotVMIntConstantEntryArrayStride", .value = &tables.constant_stride},
        {.symbol = "gHotSpotVMIntConstantEntryNameOffset", .value = &tables.constant_name},
        {.symbol = "gHotSpotVMIntConstantEntryValueOffset", .value = &tables.constant_value},
        {.symbol = "gHotSpotVMIntConstants", .value = (void *)&tables.constants},
    };
    /* A program that embeds the JVM need not have loaded it globally. */
    Dl_info jvm;
    void *library = dladdr(inside_jvm, &jvm) ? dlopen(jvm.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    for (size_t i = 0; library && i < sizeof exports / sizeof *exports; i++) {
        const void *exported = dlsym(library, exports[i].symbol);
        if (!exported)
            break;
        memcpy(exports[i].value, exported, sizeof(uint64_t));
    }
    return tables.fields && tables.types;
}

size_t vm_type_size(const char *type)
{
    const char *name;
    for (const char *entry = tables.types; entry && (name = pointer_at(entry, tables.type_name));
         entry += tables.type_stride)
        if (strcmp(name, type) == 0)
            return (size_t)pointer_at(entry, tables.type_size);
    return 0;
}

static size_t width_of(const char *declared)
{
    if (!declared || strchr(declared, '*') || strcmp(declared, "address") == 0)
        return sizeof(void *);
    return vm_type_size(declared);
}

struct vm_field vm_field(const char *type, const char *name)
{
    const char *owner;
    for (const char *entry = tables.fields; entry && (owner = pointer_at(entry, tables.field_type));
         entry += tables.field_stride) {
        if (strcmp(owner, type) != 0 || strcmp(pointer_at(entry, tables.field_name), name) != 0)
            continue;
        struct vm_field field = {.exists = true, .width = width_of(pointer_at(entry, tables.field_declared))};
        if (entry[tables.field_is_static])
            field.address = pointer_at(entry, tables.field_address);
        else
            field.offset = (size_t)pointer_at(entry, tables.field_offset);
        return field;
    }
    return (struct vm_field){0};
}

int64_t vm_read(const void *object, struct vm_field field)
{
    if (!field.width || field.width > sizeof(uint64_t) || !(object || field.address))
        return 0;
    uint64_t value = 0, sign = UINT64_C(1) << (8 * field.width - 1);
    memcpy(&value, field.address ? field.address : (const char *)object + field.offset, field.width);
    return (int64_t)((value ^ sign) - sign);
}

const char *vm_read_pointer(const void *object, struct vm_field field)
{
    const void *base = field.address ? field.address : object;
    return field.exists && base ? pointer_at(base, field.offset) : NULL;
}

void vm_visit_constants(const char *prefix, void (*visit)(const char *name, int64_t value))
{
    const char *name;
    for (const char *entry = tables.constants; entry && (name = pointer_at(entry, tables.constant_name));
         entry += tables.constant_stride)
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            visit(name, vm_read(entry, (struct vm_field){
                                           .exists = true, .offset = tables.constant_value, .width = sizeof(int32_t)}));
}

const void *vm_flag(const char *name)
{
    const char *type = vm_type_size("JVMFlag") ? "JVMFlag" : "Flag";
    struct vm_field flag_name = vm_field(type, "_name"), value = vm_field(type, "_addr");
    const char *flags = vm_read_pointer(NULL, vm_field(type, "flags"));
    size_t size = vm_type_size(type), count = flags ? (size_t)vm_read(NULL, vm_field(type, "numFlags")) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *found = vm_read_pointer(flags + i * size, flag_name);
        if (found && strcmp(found, name) == 0)
            return vm_read_pointer(flags + i * size, value);
    }
    return NULL;
}

const int64_t *vm_counter(const char *name)
{
    const char *prologue = vm_read_pointer(NULL, vm_field("PerfMemory", "_prologue"));
    struct vm_field length = vm_field("PerfDataEntry", "entry_length"),
                    name_at = vm_field("PerfDataEntry", "name_offset");
    struct vm_field data_at = vm_field("PerfDataEntry", "data_offset"),
                    first = vm_field("PerfDataPrologue", "entry_offset");
    if (!prologue || !length.width || !name_at.width || !data_at.width || !first.width)
        return NULL;
    const char *entry = prologue + vm_read(prologue, first);
    for (int64_t left = vm_read(prologue, vm_field("PerfDataPrologue", "num_entries")); left > 0; left--) {
        if (strcmp(entry + vm_read(entry, name_at), name) == 0)
            return (const int64_t *)(entry + vm_read(entry, data_at));
        entry += vm_read(entry, length);
    }
    return NULL;
}
