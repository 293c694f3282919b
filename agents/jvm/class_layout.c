#include "jvm/class_layout.h"

#include "common/spool_writer.h"
#include "jvm/java_text.h"

/* HotSpot's id for an instance field is its offset, above two flag bits. A static field's is a pointer. */
enum { ID_FLAGS = 3, ID_OF_INSTANCE_FIELD = 2, ID_OFFSET_SHIFT = 2, OFFSET_LIMIT = 1 << 20 };

static void add_class_name(jvmtiEnv *jvmti, jclass named, struct scratch *out)
{
    char *signature = NULL;
    if (named)
        (*jvmti)->GetClassSignature(jvmti, named, &signature, NULL);
    java_text_add_class(out, signature);
    scratch_add(out, "", 1);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

static void add_field(jvmtiEnv *jvmti, jclass owner, jfieldID field, struct scratch *out)
{
    uintptr_t id = (uintptr_t)field;
    char *name, *descriptor;
    if ((id & ID_FLAGS) != ID_OF_INSTANCE_FIELD || id >> ID_OFFSET_SHIFT > OFFSET_LIMIT ||
        (*jvmti)->GetFieldName(jvmti, owner, field, &name, &descriptor, NULL))
        return;
    scratch_add_varint(out, id >> ID_OFFSET_SHIFT);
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
    for (jint i = 0; i < count; i++)
        add_field(jvmti, owner, fields[i], &body);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)fields);
    spool_send(SPOOL_CLASS_LAYOUT, spool_now(), &body);
    return true;
}
