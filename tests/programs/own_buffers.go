// Each goroutine works on buffers of its own, and yields, so that it moves between threads. Usage: own_buffers COUNT
package main

import (
	"encoding/base64"
	"os"
	"runtime"
	"strconv"
	"time"
)

func work() {
	plain, encoded := make([]byte, 9000), make([]byte, 12000)
	for turn := 0; ; turn++ {
		base64.StdEncoding.Encode(encoded, plain)
		base64.StdEncoding.Decode(plain, encoded)
		if turn%200 == 0 {
			runtime.Gosched()
		}
	}
}

func main() {
	for count, _ := strconv.Atoi(os.Args[1]); count > 0; count-- {
		go work()
	}
	time.Sleep(2 * time.Second)
}
