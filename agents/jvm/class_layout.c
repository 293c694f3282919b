#include "jvm/class_layout.h"

#include "common/spool_writer.h"
#include "jvm/field_ids.h"
#include "jvm/java_text.h"
#include "jvm/vm_structs.h"

/* HotSpot's id for a static field is a pointer, and so has no flags. */
enum { ID_FLAGS = 3, OFFSET_LIMIT = 1 << 20 };
enum { IS_STATIC = 8, IS_FINAL = 16 };

static struct vm_field offset_in_id;

void class_layout_prepare(void)
{
    offset_in_id = vm_field("JNIid", "_offset");
}

static void add_class_name(jvmtiEnv *jvmti, jclass named, struct scratch *out)
{
    char *signature = NULL;
    if (named)
        (*jvmti)->GetClassSignature(jvmti, named, &signature, NULL);
    java_text_add_class(out, signature);
    scratch_add(out, "", 1);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

/* Compilers fold a final one into a constant, so code never reads it. */
static uintptr_t static_offset(jvmtiEnv *jvmti, jclass owner, jfieldID field)
{
    jint modifiers = 0;
    if ((uintptr_t)field & ID_FLAGS || !offset_in_id.exists ||
        (*jvmti)->GetFieldModifiers(jvmti, owner, field, &modifiers))
        return 0;
    return (modifiers & (IS_STATIC | IS_FINAL)) == IS_STATIC ? (uintptr_t)vm_read(field, offset_in_id) : 0;
}

static void add_field(jvmtiEnv *jvmti, jclass owner, jfieldID field, uintptr_t offset, struct scratch *out)
{
    char *name, *descriptor;
    if (!offset || offset > OFFSET_LIMIT || (*jvmti)->GetFieldName(jvmti, owner, field, &name, &descriptor, NULL))
        return;
    scratch_add_varint(out, offset);
    java_text_add_string(out, name);
    java_text_add_string(out, descriptor);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor);
}

bool class_layout_send(jvmtiEnv *jvmti, jclass owner, jclass super)
{
    jint count;
    jfieldID *fields;
    if ((*jvmti)->GetClassFields(jvmti, owner, &count, &fields))
        return false;
    struct scratch body = {0};
    add_class_name(jvmti, owner, &body);
    add_class_name(jvmti, super, &body);
    struct scratch own = {0};
    for (jint i = 0; i < count; i++)
        add_field(jvmti, owner, fields[i], field_ids_instance_offset(fields[i]), &own);
    scratch_add_varint(&body, own.size);
    scratch_add(&body, own.data, own.size);
    body.failed |= own.failed;
    scratch_free(&own);
    for (jint i = 0; i < count; i++)
        add_field(jvmti, owner, fields[i], static_offset(jvmti, owner, fields[i]), &body);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)fields);
    spool_send(SPOOL_CLASS_LAYOUT, spool_now(), &body);
    return true;
}
