/* Tells the collector the class of the monitor that a thread waits for, if the collector takes the stacks of waits. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

/* Looks into the collector's folder for whether that is wanted. */
void monitors_prepare(const char *folder);

void monitors_set_events(jvmtiEnv *jvmti, jvmtiEventMode mode);

void JNICALL monitors_on_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object);
void JNICALL monitors_on_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jlong timeout);
