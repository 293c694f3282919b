// Works in a few goroutines, and then runs its arguments, if it has any, as a command.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

//go:noinline
func work(results chan uint64) {
	x := uint64(1)
	for i := 0; i < 20000000; i++ {
		x = x*31 + x>>7
	}
	results <- x
}

func main() {
	results := make(chan uint64)
	for i := 0; i < 3; i++ {
		go work(results)
	}
	runtime.GC()
	fmt.Println(<-results + <-results + <-results)
	if len(os.Args) > 1 {
		command := exec.Command(os.Args[1], os.Args[2:]...)
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		fmt.Println(command.Run())
	}
}
