// Hashes, sorts, formats and parses for ever, for the oracle to step through.
package main

import (
	"math"
	"math/bits"
	"runtime"
	"sort"
	"strconv"
	"strings"
)

func init() {
	runtime.LockOSThread()
}

func main() {
	for seed := uint64(88172645463325252); ; {
		counts := map[string]uint64{}
		var words []string
		for i := 0; i < 50; i++ {
			seed = bits.RotateLeft64(seed, 13)*0x9e3779b97f4a7c15 ^ seed>>7
			text := strconv.FormatFloat(float64(seed%9973)/7, 'f', 3, 64)
			value, _ := strconv.ParseFloat(text, 64)
			counts[text] += uint64(math.Sqrt(value))
			words = append(words, strings.Replace(text, ".", "", 1))
		}
		sort.Strings(words)
		seed += uint64(len(counts) + strings.Index(strings.Join(words, " "), "77"))
	}
}
