#include "jvm/method_layout.h"

#include "common/spool_writer.h"
#include "jvm/vm_structs.h"

static uint32_t offset_of(bool *is_complete, const char *type, const char *name)
{
    struct vm_field field = vm_field(type, name);
    *is_complete &= field.exists;
    return (uint32_t)field.offset;
}

void method_layout_send(JNIEnv *jni)
{
    bool is_complete = true, is_in_pool = vm_field("ConstantPool", "_source_file_name_index").exists;
    const char *flags = vm_field("ConstMethod", "_flags").exists ? "_flags" : "_flags._flags";
    struct spool_method_layout layout = {.constants_size = (uint32_t)vm_type_size("ConstMethod"),
                                         .pool_size = (uint32_t)vm_type_size("ConstantPool"),
                                         .is_file_index_in_pool = is_in_pool,
                                         .java_version = (uint32_t)(*jni)->GetVersion(jni) >> 16,
                                         .unload_count_address = (uintptr_t)vm_counter("java.cls.unloadedClasses")};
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
    if (!is_complete)
        return;
    struct scratch body = {0};
    scratch_add(&body, &layout, sizeof layout);
    spool_send(SPOOL_METHOD_LAYOUT, spool_now(), &body);
}
