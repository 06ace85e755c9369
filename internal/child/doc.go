// Package child starts other programs in the way that each system needs, and stops one with all that it started.
package child
