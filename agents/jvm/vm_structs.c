#include "jvm/vm_structs.h"

#include "common/loaded_macho.h"

#include <dlfcn.h>
#include <string.h>

#define SYMBOL_PREFIX "gHotSpotVM"

enum { NEWEST_TESTED_JDK = 25 };

static struct {
    bool is_untested;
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

static const struct {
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

enum { EXPORT_COUNT = sizeof exports / sizeof *exports };

static void keep_if_wanted(void *addresses, const char *name, const void *address)
{
    for (size_t i = 0; i < EXPORT_COUNT; i++)
        if (strcmp(name, exports[i].symbol) == 0)
            ((const void **)addresses)[i] = address;
}

static bool has_all(const void *const *addresses)
{
    for (size_t i = 0; i < EXPORT_COUNT; i++)
        if (!addresses[i])
            return false;
    return true;
}

static bool find_exports(const void *inside_jvm, const void **addresses)
{
    Dl_info jvm;
    if (!dladdr(inside_jvm, &jvm))
        return false;
    /* A program that embeds the JVM need not have loaded it globally. */
    void *library = dlopen(jvm.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; library && i < EXPORT_COUNT; i++)
        addresses[i] = dlsym(library, exports[i].symbol);
    /* On macOS, JDK 17 and 21 have them only as local symbols. */
    if (!has_all(addresses))
        loaded_macho_visit_symbols((struct loaded_macho){.header = jvm.dli_fbase, .limit = SIZE_MAX}, SYMBOL_PREFIX,
                                   keep_if_wanted, (void *)addresses);
    return has_all(addresses);
}

bool vm_structs_open(const void *inside_jvm)
{
    const void *addresses[EXPORT_COUNT] = {0};
    if (!tables.fields && find_exports(inside_jvm, addresses))
        for (size_t i = 0; i < EXPORT_COUNT; i++)
            memcpy(exports[i].value, addresses[i], sizeof(uint64_t));
    /* JDK 8 has 25 here, as the number of its HotSpot. */
    struct vm_field release = vm_field("Abstract_VM_Version", "_vm_major_version");
    tables.is_untested = !release.width || vm_read(NULL, release) > NEWEST_TESTED_JDK;
    return tables.fields && tables.types;
}

bool vm_is_untested(void)
{
    return tables.is_untested;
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
