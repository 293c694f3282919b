/* Replaces the JVM with hotasm, for hotasmjmh.Main. */
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

JNIEXPORT jstring JNICALL Java_hotasmjmh_Main_exec(JNIEnv *jni, jclass main_class, jobjectArray words,
                                                   jobjectArray environment, jintArray to_close, jlong blocked);

/* Returns NULL if memory runs out. Nothing is freed, since the process is replaced or ends. */
static char **copy_strings(JNIEnv *jni, jobjectArray array)
{
    jsize count = (*jni)->GetArrayLength(jni, array);
    char **strings = calloc((size_t)count + 1, sizeof *strings);
    for (jsize i = 0; strings && i < count; i++) {
        jbyteArray bytes = (*jni)->GetObjectArrayElement(jni, array, i);
        jsize size = (*jni)->GetArrayLength(jni, bytes);
        if (!(strings[i] = calloc((size_t)size + 1, 1)))
            return NULL;
        (*jni)->GetByteArrayRegion(jni, bytes, 0, size, (jbyte *)strings[i]);
        (*jni)->DeleteLocalRef(jni, bytes);
    }
    return strings;
}

/* The JVM's other threads may use these until the exec ends them. */
static void close_on_exec(JNIEnv *jni, jintArray descriptors)
{
    for (jsize i = 0; i < (*jni)->GetArrayLength(jni, descriptors); i++) {
        jint fd;
        (*jni)->GetIntArrayRegion(jni, descriptors, i, 1, &fd);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
}

/* The lowest bit is signal 1. */
static void block_only(uint64_t signals)
{
    sigset_t set;
    sigemptyset(&set);
    for (int number = 1; signals; number++, signals >>= 1)
        if (signals & 1)
            sigaddset(&set, number);
    pthread_sigmask(SIG_SETMASK, &set, NULL);
}

jstring Java_hotasmjmh_Main_exec(JNIEnv *jni, jclass main_class, jobjectArray words, jobjectArray environment,
                                 jintArray to_close, jlong blocked)
{
    char **arguments = copy_strings(jni, words), **variables = environment ? copy_strings(jni, environment) : environ;
    if (arguments && variables) {
        close_on_exec(jni, to_close);
        block_only((uint64_t)blocked);
        execve(arguments[0], arguments, variables);
    }
    return (*jni)->NewStringUTF(jni, strerror(errno));
}
