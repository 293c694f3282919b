#include "jvm/class_version.h"

#include "jvm/vm_structs.h"

bool class_versions_can_change(void)
{
    static const bool unknown = true;
    static const bool *can_redefine;
    if (!can_redefine) {
        can_redefine = vm_field("JvmtiExport", "_can_hotswap_or_post_breakpoint").address;
        can_redefine = can_redefine ? can_redefine : &unknown;
    }
    return *can_redefine;
}

/* The event for redefinitions would make the JVM load every class the slow way, so reflection's own counter is read. */
jint class_version_of(JNIEnv *jni, jclass handle)
{
    static bool has_looked;
    static jfieldID counter;
    if (!jni || !class_versions_can_change())
        return 0;
    if (!has_looked) {
        has_looked = true;
        jclass class_of_classes = (*jni)->GetObjectClass(jni, handle);
        counter = (*jni)->GetFieldID(jni, class_of_classes, "classRedefinedCount", "I");
        if (!counter)
            (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, class_of_classes);
    }
    return counter ? (*jni)->GetIntField(jni, handle, counter) : 0;
}
