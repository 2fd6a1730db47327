package servers

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// Ports are taken from below those that the kernel hands out, so a server that restarts finds its own still free.
const firstKernelPort = 32768

var ports = struct {
	sync.Mutex
	next   int
	claims []net.PacketConn // kept, or the garbage collector would close them
}{next: 20000 + 2*rand.IntN(4000)}

// FreePort returns a loopback port on which nothing listens. Its successor is free too, for a Kafka
// controller or a Redis Cluster's bus. No other running test is given either.
func FreePort() int {
	ports.Lock()
	defer ports.Unlock()
	for ports.next < firstKernelPort {
		port := ports.next
		ports.next += 2
		// Holding the same port for UDP keeps out the tests of other packages, and leaves TCP to the server.
		claim, err := net.ListenPacket("udp", Address(port))
		if err != nil {
			continue
		}
		ports.claims = append(ports.claims, claim)
		if isFree(port) && isFree(port+1) {
			return port
		}
	}
	panic("no port is free")
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", Address(port))
	if err != nil {
		return false
	}
	return listener.Close() == nil
}

// Address returns a port's address on loopback.
func Address(port int) string { return fmt.Sprint("127.0.0.1:", port) }
