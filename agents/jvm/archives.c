#include "jvm/archives.h"

#include "jvm/vm_structs.h"

#include <dlfcn.h>

enum { STATUS_IS_DUMPING = 1 << 0 };

/* The JVM itself is asked, since its options come from many places, and since it may decide to dump by itself. */
bool archives_are_written(JNIEnv *jni)
{
    Dl_info jvm;
    void *library =
        dladdr((const void *)(*jni)->GetVersion, &jvm) ? dlopen(jvm.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    /* Recent JDKs have the first of these, those from 16 on the second, and older ones only flags. */
    jint (*status)(void) = library ? (jint(*)(void))dlsym(library, "JVM_GetCDSConfigStatus") : NULL;
    if (status)
        return status() & STATUS_IS_DUMPING;
    jboolean (*is_dumping)(JNIEnv *) =
        library ? (jboolean(*)(JNIEnv *))dlsym(library, "JVM_IsCDSDumpingEnabled") : NULL;
    if (is_dumping)
        return is_dumping(jni);
    const bool *is_static = vm_flag("DumpSharedSpaces");
    const char *const *dynamic_path = (const char *const *)vm_flag("ArchiveClassesAtExit");
    return (is_static && *is_static) || (dynamic_path && *dynamic_path);
}
