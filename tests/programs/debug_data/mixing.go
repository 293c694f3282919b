package main

import "math/bits"

type mixer struct{ state uint64 }

func stir(x uint64) uint64 {
	x ^= bits.RotateLeft64(x, 13)
	return x * 0x7f4a7c15
}

func twice(x uint64) uint64 {
	x = stir(x)
	return stir(x + 1)
}

func (m *mixer) add(x uint64) {
	m.state = twice(m.state + x)
}

//go:noinline
func churn(n uint64) uint64 {
	m := mixer{n}
	for i := uint64(0); i < n; i++ {
		m.add(i)
	}
	return m.state
}

//go:noinline
func repeat[T ~uint64](n T, step func(T) T) (x T) {
	for ; n > 0; n-- {
		x = step(x) + T(stir(uint64(n)))
	}
	return x
}

func main() {
	println(churn(40000000), repeat(3, func(x uint64) uint64 { return twice(x) }))
}
