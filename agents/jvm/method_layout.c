#include "jvm/method_layout.h"

#include "common/spool_writer.h"
#include "jvm/code_cache.h"
#include "jvm/losses.h"
#include "jvm/vm_structs.h"

#include <stdio.h>

enum { EXAMPLE_LINE_COUNT = 3 };

static _Atomic bool wants_example;

static uint32_t offset_of(bool *is_complete, const char *type, const char *name)
{
    struct vm_field field = vm_field(type, name);
    *is_complete &= field.exists;
    return (uint32_t)field.offset;
}

/* The base and the shift of compressed pointers have moved twice. Returns 0 if they are in none of their places. */
static uint64_t encoding_part(const char *type, const char *holder, const char *part)
{
    char nested[64];
    snprintf(nested, sizeof nested, "%s.%s", holder, part);
    const struct vm_field places[] = {vm_field(type, part), vm_field(type, nested), vm_field("Universe", nested)};
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (places[i].address)
            memcpy(&value, places[i].address, strcmp(part, "_base") == 0 ? sizeof(uint64_t) : sizeof(int));
    return value;
}

static bool is_on(const char *flag)
{
    const bool *value = vm_flag(flag);
    return value && *value;
}

static struct spool_heap_layout heap_layout(void)
{
    const int *mirrored_class = vm_field("java_lang_Class", "_klass_offset").address;
    /* A JDK that has dropped the flag always compresses them. The collector checks each class that it finds. */
    bool is_complete = true,
         has_narrow_classes = !vm_flag("UseCompressedClassPointers") || is_on("UseCompressedClassPointers");
    struct spool_heap_layout layout = {
        .class_base = encoding_part("CompressedKlassPointers", "_narrow_klass", "_base"),
        .class_shift = (uint32_t)encoding_part("CompressedKlassPointers", "_narrow_klass", "_shift"),
        .object_base = encoding_part("CompressedOops", "_narrow_oop", "_base"),
        .object_shift = (uint32_t)encoding_part("CompressedOops", "_narrow_oop", "_shift"),
        .has_narrow_classes = has_narrow_classes,
        .has_narrow_objects = is_on("UseCompressedOops"),
        .has_compact_headers = is_on("UseCompactObjectHeaders"),
        .mirrored_class = mirrored_class ? (uint32_t)*mirrored_class : 0};
    layout.check_offset = offset_of(&is_complete, "Klass", "_super_check_offset");
    layout.last_super = offset_of(&is_complete, "Klass", "_secondary_super_cache");
    return is_complete ? layout : (struct spool_heap_layout){0};
}

void method_layout_send(JNIEnv *jni)
{
    bool is_complete = true, is_in_pool = vm_field("ConstantPool", "_source_file_name_index").exists;
    const char *flags = vm_field("ConstMethod", "_flags").exists ? "_flags" : "_flags._flags";
    struct spool_method_layout layout = {.constants_size = (uint32_t)vm_type_size("ConstMethod"),
                                         .pool_size = (uint32_t)vm_type_size("ConstantPool"),
                                         .is_file_index_in_pool = is_in_pool,
                                         .java_version = (uint32_t)(*jni)->GetVersion(jni) >> 16,
                                         .unload_count_address = (uintptr_t)vm_counter("java.cls.unloadedClasses"),
                                         .lines_need_proof = vm_is_untested(),
                                         .heap = heap_layout()};
    layout.method_constants = offset_of(&is_complete, "Method", "_constMethod");
    layout.pool = offset_of(&is_complete, "ConstMethod", "_constants");
    layout.constants_words = offset_of(&is_complete, "ConstMethod", "_constMethod_size");
    layout.flags = offset_of(&is_complete, "ConstMethod", flags);
    layout.bytecodes_size = offset_of(&is_complete, "ConstMethod", "_code_size");
    layout.name_index = offset_of(&is_complete, "ConstMethod", "_name_index");
    layout.signature_index = offset_of(&is_complete, "ConstMethod", "_signature_index");
    layout.pool_tags = offset_of(&is_complete, "ConstantPool", "_tags");
    layout.pool_class = offset_of(&is_complete, "ConstantPool", "_pool_holder");
    layout.pool_length = offset_of(&is_complete, "ConstantPool", "_length");
    layout.file_index =
        offset_of(&is_complete, is_in_pool ? "ConstantPool" : "InstanceKlass", "_source_file_name_index");
    layout.class_name = offset_of(&is_complete, "Klass", "_name");
    layout.symbol_length = offset_of(&is_complete, "Symbol", "_length");
    layout.symbol_text = offset_of(&is_complete, "Symbol", "_body");
    if (!is_complete || !layout.constants_size || !layout.pool_size) {
        losses_report(LOSS_OF_INTERPRETED_NAMES);
        return;
    }
    wants_example = layout.lines_need_proof;
    struct scratch body = {0};
    scratch_add(&body, &layout, sizeof layout);
    spool_send(SPOOL_METHOD_LAYOUT, spool_now(), &body);
}

/* The JDK's own methods are never unloaded, and their lines are not mapped as Kotlin's are. */
void method_layout_offer_example(const struct method *method, const struct spool_load *load)
{
    if (!wants_example || method->line_count < EXAMPLE_LINE_COUNT ||
        strncmp(method->name, "java.", strlen("java.")) != 0 || !code_cache_method(load))
        return;
    wants_example = false;
    const struct line_start *last = &method->lines[method->line_count - 1];
    struct spool_example_method example = {.address = (uintptr_t)code_cache_method(load),
                                           .last_line = last->line,
                                           .last_line_bytecode = (uint32_t)last->bci};
    struct scratch body = {0};
    scratch_add(&body, &example, sizeof example);
    spool_send(SPOOL_EXAMPLE_METHOD, spool_now(), &body);
}
