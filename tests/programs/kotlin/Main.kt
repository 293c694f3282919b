import mixing.stir
import mixing.work

inline fun scale(x: Long): Long = work(x * x)

fun churn(n: Int): Long {
    var x = 1L
    for (i in 0 until n) {
        x = stir(x + i)
        x = scale(x)
    }
    return x
}

fun main(arguments: Array<String>) {
    var sum = 0L
    repeat(2000) { sum += churn(10000) }
    println("ready")
    repeat(arguments[0].toInt()) { sum += churn(100000) }
    println(sum)
}
