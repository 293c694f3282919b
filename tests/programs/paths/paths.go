// Usage: paths DEPTH ROUNDS. This is paths.c in Go, where stacks grow and move, and the collector runs.
package main

import (
	"os"
	"strconv"
	"time"
)

var kept []byte

func work() {
	for i := 0; i < 300; i++ {
		kept = make([]byte, 64+time.Now().Nanosecond()%64)
	}
}

//go:noinline
func leaf_0() { work() }

//go:noinline
func leaf_1() { work() }

//go:noinline
func leaf_2() { work() }

//go:noinline
func leaf_3() { work() }

//go:noinline
func leaf_4() { work() }

func step_1(left, seed, sum uint32) { goOn(left, seed, sum*2+1) }
func step_2(left, seed, sum uint32) { goOn(left, seed, sum*2+2) }

//go:noinline
func step_3(left, seed, sum uint32) { goOn(left, seed, sum*2+3) }

func goOn(left, seed, sum uint32) {
	seed, sum = seed*1103515245+12345, sum%5
	switch {
	case left == 0:
		[]func(){leaf_0, leaf_1, leaf_2, leaf_3, leaf_4}[sum]()
	case seed>>16%3 == 0:
		step_1(left-1, seed, sum)
	case seed>>16%3 == 1:
		step_2(left-1, seed, sum)
	default:
		step_3(left-1, seed, sum)
	}
}

func main() {
	depth, _ := strconv.Atoi(os.Args[1])
	rounds, _ := strconv.Atoi(os.Args[2])
	done := make(chan bool)
	for batch := 0; batch < rounds; batch += 100 {
		go func() {
			for round := batch; round < batch+100; round++ {
				goOn(uint32(depth), uint32(round), 0)
			}
			done <- true
		}()
		<-done
	}
}
