// Indexes a slice in a way that the compiler cannot prove safe, or with an argument keeps the collector busy.
package main

import "os"

type node struct{ left, right *node }

var kept [8]*node

//go:noinline
func gather(values []uint32, places []int) (sum uint32) {
	for _, place := range places {
		sum += values[place]
	}
	return
}

func grow(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{grow(depth - 1), grow(depth - 1)}
}

func main() {
	for round := 0; len(os.Args) > 1 && round < 150; round++ {
		kept[round%len(kept)] = grow(16)
	}
	values, places := make([]uint32, 1000), make([]int, 1000)
	for round := 0; len(os.Args) == 1 && round < 300000; round++ {
		places[round%1000] = round * 7 % 1000
		values[round%1000] = gather(values, places)
	}
}
