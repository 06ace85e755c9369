// Package child stops a program that we started, with all that it started.
package child
