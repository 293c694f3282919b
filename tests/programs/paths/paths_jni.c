/* The native step of Paths.java, which calls back into Java. */
#include <jni.h>

JNIEXPORT jint JNICALL Java_Paths_throughNativeCode(JNIEnv *jni, jclass paths, jint left, jint seed, jint sum)
{
    static jmethodID go_on;
    if (!go_on)
        go_on = (*jni)->GetStaticMethodID(jni, paths, "goOn", "(III)I");
    return (*jni)->CallStaticIntMethod(jni, paths, go_on, left, seed, sum) + 1;
}
