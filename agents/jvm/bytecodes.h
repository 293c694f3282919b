/* What the bytecode at an index is, and what it refers to: the evidence for the report's notes. Not thread-safe. */
#pragma once

#include "common/scratch.h"
#include "jvm/methods.h"

/* Appends two strings, as a line table has them. False, with nothing appended, for a bytecode that tells nothing. */
bool bytecodes_describe(jvmtiEnv *jvmti, JNIEnv *jni, struct method *method, jint bci, struct scratch *out);
