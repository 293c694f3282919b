package main

// __attribute__((noinline)) int in_c(int x) { return 3 * x + 1; }
import "C"

func init() {
	println(C.in_c(2))
}
