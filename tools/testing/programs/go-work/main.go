// SPDX-License-Identifier: GPL-2.0

// go-work does work of known size with Go's crypto, and prints what a report should say of it.
//
//	go-work symmetric|keys|kdfs|tls...
//	go-work grow N     N digests, each at another depth of a new goroutine's stack
//	go-work repeat N   N MD5 digests of 64 bytes
//	go-work wait       "ready", and five digests for each line of input
package main

import (
	"bufio"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
)

const size = 96

var (
	data     = make([]byte, size)
	expected = map[string][2]int{}
	// What only later versions have.
	laterSymmetric, laterKeys, laterKDFs []func()
)

func expect(counter string, operations, bytes int) {
	sum := expected[counter]
	expected[counter] = [2]int{sum[0] + operations, sum[1] + bytes}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func assert(holds bool) {
	if !holds {
		panic("wrong result")
	}
}

//go:noinline
func digestBelow(depth int) [md5.Size]byte {
	if depth == 0 {
		return md5.Sum(data[:64])
	}
	return digestBelow(depth - 1)
}

// Some of the depths leave too little stack for the probed function, which then starts again.
func grow(n int) {
	var group sync.WaitGroup
	want := digestBelow(0)
	for i := 1; i < n; i++ {
		group.Add(1)
		go func(depth int) {
			defer group.Done()
			runtime.Gosched()
			assert(digestBelow(depth) == want)
		}(i % 400)
		if i%100 == 0 {
			runtime.GC()
		}
	}
	group.Wait()
	expect("MD5", n, 64*n)
}

func repeat(n int) {
	for i := 0; i < n; i++ {
		digestBelow(0)
	}
	expect("MD5", n, 64*n)
}

func wait() {
	fmt.Println("ready")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println("done") {
		repeat(5)
	}
}

func main() {
	number := func() int { return must(strconv.Atoi(os.Args[2])) }
	works := map[string][]func(){
		"symmetric": append(laterSymmetric, hashes, blockCiphers, streamCiphers),
		"keys":      append(laterKeys, rsaKeys, otherKeys),
		"kdfs":      append(laterKDFs, kdfs),
		"tls":       {handshakes},
		"grow":      {func() { grow(number()) }},
		"repeat":    {func() { repeat(number()) }},
		"wait":      {wait},
	}
	for _, name := range os.Args[1:] {
		for _, work := range works[name] {
			work()
		}
	}
	check(json.NewEncoder(os.Stdout).Encode(expected))
}
