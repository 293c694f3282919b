#include "jvm/monitors.h"

#include "common/spool_writer.h"
#include "jvm/java_text.h"

#include <stdatomic.h>

static atomic_bool are_wanted;
static _Atomic uint64_t recording_number;

void monitors_prepare(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    are_wanted = fd >= 0 && faccessat(fd, WAITS_WANTED_FILE, F_OK, 0) == 0;
    recording_number++;
    if (fd >= 0)
        close(fd);
}

void monitors_set_events(jvmtiEnv *jvmti, jvmtiEventMode mode)
{
    if (!are_wanted || (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_generate_monitor_events = 1}))
        return;
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_MONITOR_WAIT, NULL);
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = recording_number;
    while (*text)
        hash = hash * 1000003 + (uint8_t)*text++;
    return hash;
}

/* A write for each wait would add to the contention, so a class is sent only if the thread's last one was another. */
void JNICALL monitors_on_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    static _Thread_local uint64_t last_hash;
    char *signature;
    if (!spool_is_open() || (*jvmti)->GetClassSignature(jvmti, (*jni)->GetObjectClass(jni, object), &signature, NULL))
        return;
    bool is_static = strcmp(signature, "Ljava/lang/Class;") == 0;
    if (is_static) {
        (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
        if ((*jvmti)->GetClassSignature(jvmti, object, &signature, NULL))
            return;
    }
    uint64_t hash = hash_of(signature) + is_static;
    if (hash != last_hash) {
        last_hash = hash;
        struct scratch body = {0};
        scratch_add(&body, &(struct spool_thread_name){.tid = platform_thread_id()}, sizeof(struct spool_thread_name));
        java_text_add_class(&body, signature);
        scratch_add_string(&body, is_static ? ".class" : "");
        spool_send(SPOOL_MONITOR, spool_now(), &body);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

void JNICALL monitors_on_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jlong timeout)
{
    monitors_on_enter(jvmti, jni, thread, object);
}
