#include "jvm/virtual_threads.h"

#include "common/spool_writer.h"

void virtual_threads_check(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jclass type = (*jni)->GetObjectClass(jni, thread);
    char *signature;
    if (type && (*jvmti)->GetClassSignature(jvmti, type, &signature, NULL) == JVMTI_ERROR_NONE) {
        if (strcmp(signature, "Ljdk/internal/misc/CarrierThread;") == 0)
            spool_leave_notice(NOTICE_JVM_HAS_VIRTUAL_THREADS);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    }
    (*jni)->DeleteLocalRef(jni, type);
}

void virtual_threads_check_all(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count;
    jthread *threads;
    if (!jni || (*jvmti)->GetAllThreads(jvmti, &count, &threads))
        return;
    /* Without this, -Xcheck:jni would warn of all these references. */
    if ((*jni)->EnsureLocalCapacity(jni, count + 1))
        (*jni)->ExceptionClear(jni);
    for (jint i = 0; i < count; i++) {
        virtual_threads_check(jvmti, jni, threads[i]);
        (*jni)->DeleteLocalRef(jni, threads[i]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
}
