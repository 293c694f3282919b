/* Takes the lines of Kotlin's inline functions back to their own files. Not thread-safe. */
#pragma once

#include "jvm/method.h"

/* Corrects the lines of a method that `owner` declares, if it was written in Kotlin, and sets their origins. */
void kotlin_lines_correct(jvmtiEnv *jvmti, JNIEnv *jni, jclass owner, struct method *method);
