#include "jvm/class_version.h"

#include <stdbool.h>

/* The event for redefinitions would make the JVM load every class the slow way, so reflection's own counter is read. */
jint class_version_of(JNIEnv *jni, jclass handle)
{
    static bool has_looked;
    static jfieldID counter;
    if (!jni)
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
