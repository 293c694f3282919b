package mixing

// The tests keep the JIT from inlining this, since only a call is sure to keep its line.
fun work(x: Long): Long = x * 31 + 7

inline fun fold(x: Long): Long = work(x xor (x ushr 13))

inline fun stir(x: Long): Long {
    val y = fold(x)
    return work(y * -0x61c8864680b583ebL)
}
