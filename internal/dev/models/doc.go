// Package models serves small real models from Ollama and llama.cpp, on loopback,
// and runs git know against them. `make models` fetches all that and runs the
// tests with the tag "models"; `make test` leaves them out.
package models
