/* Tells the collector where HotSpot keeps a method's names and lines, so that it can read interpreted frames. */
#pragma once

#include "formats/spool_layout.h"
#include "jvm/method.h"

/* Sends nothing if the JVM does not describe one of the fields. It needs no JVMTI, and so works during the boot. */
void method_layout_send(JNIEnv *jni);

/* On an untested JDK, this sends one compiled method, on which the collector can try its reading of lines. */
void method_layout_offer_example(const struct method *method, const struct spool_load *load);
