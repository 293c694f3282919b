/* Tells when an agent or a debugger has redefined a class, which leaves the ids of its methods as they were. */
#pragma once

#include <jni.h>
#include <stdbool.h>

/* Returns false if no class of this JVM can have been redefined, so that nobody need ask. */
bool class_versions_can_change(void);

/* Returns a number that grows whenever the class is redefined, or 0 if the JVM does not tell. It is not thread-safe. */
jint class_version_of(JNIEnv *jni, jclass handle);
