// SPDX-License-Identifier: GPL-2.0

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"math/big"
	"net"
	"time"
)

func serve(listener net.Listener, config *tls.Config) {
	for {
		connection := tls.Server(must(listener.Accept()), config)
		must(connection.Write(data))
		connection.Close()
	}
}

// For each kind of connection, a full handshake and two that resume it.
func handshakes() {
	private := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{"localhost"}, IsCA: true,
		BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour),
	}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(),
		private))
	roots := x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(certificate)))

	listener := must(net.Listen("tcp", "127.0.0.1:8444"))
	go serve(listener, &tls.Config{Certificates: []tls.Certificate{
		{Certificate: [][]byte{certificate}, PrivateKey: private}}})
	for _, config := range []*tls.Config{
		{},
		{MaxVersion: tls.VersionTLS12, CurvePreferences: []tls.CurveID{tls.CurveP384},
			CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA}},
	} {
		config.ServerName, config.RootCAs = "localhost", roots
		config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
		for i := 0; i < 3; i++ {
			connection := must(tls.Dial("tcp", listener.Addr().String(), config))
			assert(len(must(io.ReadAll(connection))) == size)
			assert(connection.ConnectionState().DidResume == (i > 0))
		}
	}
	// The certificate's, and one for each full handshake.
	expect("ECDSA_SIGN", 3, 0)
}
