package mixing

inline fun fold(x: Long): Long = x xor (x ushr 13)

inline fun stir(x: Long): Long {
    val y = fold(x)
    return y * -0x61c8864680b583ebL
}
