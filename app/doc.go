// Package app puts termrisk together, and is the only place that does.
//
// A Deployment is the connections to one namespace's topics and state, as commands use them. A Replica
// is the service's stages on a Deployment, each in a loop of its own. A Server is a Replica that also
// answers HTTP: probes, metrics and the console.
package app
