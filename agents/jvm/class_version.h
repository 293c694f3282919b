/* Tells when an agent or a debugger has redefined a class, which leaves the ids of its methods as they were. */
#pragma once

#include <jni.h>

/* Returns a number that grows whenever the class is redefined, or 0 if the JVM does not tell. It is not thread-safe. */
jint class_version_of(JNIEnv *jni, jclass handle);
