/* Tells the collector where HotSpot keeps a method's names and lines, so that it can read interpreted frames. */
#pragma once

#include <jni.h>

/* Sends nothing if the JVM does not describe one of the fields. It needs no JVMTI, and so works during the boot. */
void method_layout_send(JNIEnv *jni);
