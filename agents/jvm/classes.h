/* The loaded classes, by name: their constant pools, and where their fields lie. */
#pragma once

#include "jvm/constant_pool.h"

/* These two may be called on any thread. They only remember classes, which is cheap. */
void JNICALL classes_on_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass prepared);
void classes_remember_loaded(jvmtiEnv *jvmti, JNIEnv *jni);

/* The rest is not thread-safe. */

/* Returns the constant pool of the method's class, or NULL. It is valid until classes_trim. */
const struct constant_pool *classes_find_pool(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method);

/*
 * Sends the layouts of the classes with this name and of their superclasses, once each. The name is as Class.getName
 * has it.
 */
void classes_send_layout(jvmtiEnv *jvmti, JNIEnv *jni, const char *name, size_t length);

/* Does the same for each class in a field's or a method's descriptor. */
void classes_send_layouts_in(jvmtiEnv *jvmti, JNIEnv *jni, const char *descriptor);

/* Frees the pools and what is known of unloaded classes, or with `everything` of all classes. */
void classes_trim(jvmtiEnv *jvmti, JNIEnv *jni, bool everything);
