/*
 * Notices that the program has virtual threads. HotSpot makes each of their switches call into JVMTI once any agent has
 * asked for an environment, whatever events it wants, and has no supported way to undo that.
 */
#pragma once

#include <jvmti.h>

/* Leaves a notice if this thread carries virtual threads. */
void virtual_threads_check(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

void virtual_threads_check_all(jvmtiEnv *jvmti, JNIEnv *jni);
