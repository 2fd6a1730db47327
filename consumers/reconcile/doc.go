// Package reconcile publishes the differences between what the pages and the latest run imply, and what
// subscribers were told. Boundaries, corrections and recovery are all that one operation.
//
// A Reconciler takes pages from the shards, and shares them among workers, who decide each student's flag.
// Between runs the brake first counts what would change, and keeps changes in bulk from going out.
package reconcile
