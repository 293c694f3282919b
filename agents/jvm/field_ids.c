#include "jvm/field_ids.h"

#include "jvm/losses.h"
#include "jvm/vm_structs.h"

#include <string.h>

/* The lowest bits tell an instance field from a static one, whose id is a pointer. */
enum { KIND_MASK = 3, KIND_OF_INSTANCE_FIELD = 2, FEWEST_FLAG_BITS = 2, MOST_FLAG_BITS = 8 };
enum { IS_STATIC = 8, FIELD_LIMIT = 16, SMALLEST_HEADER = 4, LARGEST_HEADER = 16 };

struct known_fields {
    struct {
        uintptr_t id, width;
    } all[FIELD_LIMIT];
    size_t count;
    jlong object_size;
};

static _Atomic unsigned flag_bits; /* This is 0 while it is not known. */
static _Atomic bool has_tried;

static uintptr_t width_of(char type)
{
    const bool *is_compressed = vm_flag("UseCompressedOops");
    if (type == 'L' || type == '[')
        return is_compressed && !*is_compressed ? 8 : 4;
    return strchr("JD", type) ? 8 : strchr("IF", type) ? 4 : strchr("CS", type) ? 2 : 1;
}

static void add_fields(jvmtiEnv *jvmti, jclass owner, struct known_fields *known)
{
    jint count, modifiers;
    jfieldID *fields;
    char *descriptor;
    if ((*jvmti)->GetClassFields(jvmti, owner, &count, &fields))
        return;
    for (jint i = 0; i < count && known->count < FIELD_LIMIT; i++) {
        if ((*jvmti)->GetFieldModifiers(jvmti, owner, fields[i], &modifiers) || modifiers & IS_STATIC ||
            (*jvmti)->GetFieldName(jvmti, owner, fields[i], NULL, &descriptor, NULL))
            continue;
        known->all[known->count].id = (uintptr_t)fields[i];
        known->all[known->count++].width = width_of(*descriptor);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)fields);
}

/* Fields are packed after the header. Too many bits would make two of them overlap, and too few would part them all. */
static bool fits(const struct known_fields *known, unsigned bits)
{
    bool has_neighbours = false, follows_header = false;
    for (size_t i = 0; i < known->count; i++) {
        uintptr_t start = known->all[i].id >> bits, end = start + known->all[i].width;
        if ((known->all[i].id & KIND_MASK) != KIND_OF_INSTANCE_FIELD || start < SMALLEST_HEADER ||
            start % known->all[i].width || end > (uintptr_t)known->object_size)
            return false;
        follows_header |= start <= LARGEST_HEADER;
        for (size_t other = 0; other < known->count; other++) {
            uintptr_t next = known->all[other].id >> bits;
            if (other != i && next >= start && next < end)
                return false;
            has_neighbours |= next == end;
        }
    }
    return has_neighbours && follows_header;
}

void field_ids_calibrate(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (flag_bits || !jni)
        return;
    struct known_fields known = {0};
    jstring text = (*jni)->NewStringUTF(jni, "");
    if (!text) {
        (*jni)->ExceptionClear(jni);
    } else if ((*jvmti)->GetObjectSize(jvmti, text, &known.object_size) == JVMTI_ERROR_NONE) {
        jclass owner = (*jni)->GetObjectClass(jni, text);
        add_fields(jvmti, owner, &known);
        (*jni)->DeleteLocalRef(jni, owner);
    }
    (*jni)->DeleteLocalRef(jni, text);
    for (unsigned bits = MOST_FLAG_BITS; bits >= FEWEST_FLAG_BITS && !flag_bits; bits--)
        if (fits(&known, bits))
            flag_bits = bits;
    has_tried = true;
    if (!flag_bits)
        losses_report(LOSS_OF_FIELDS);
}

void field_ids_calibrate_if_early(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!has_tried)
        field_ids_calibrate(jvmti, jni);
}

uintptr_t field_ids_instance_offset(jfieldID field)
{
    return flag_bits && ((uintptr_t)field & KIND_MASK) == KIND_OF_INSTANCE_FIELD ? (uintptr_t)field >> flag_bits : 0;
}
