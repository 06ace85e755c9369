//go:build e2e

package e2e

import "encoding/json"

// An rpc speaks JSON-RPC to a client, a line for each message.
type rpc struct {
	*process
	refusal object // the answer to whatever the client asks, which can only be for a permission
	lastID  int
	heard   map[string]bool // the notifications since the last call began
}

type rpcMessage struct {
	ID, Params, Result, Error json.RawMessage
	Method                    string
}

// call decodes the result into result, which may be nil.
func (c *rpc) call(method string, params object, result any) {
	c.r.t.Helper()
	c.lastID++
	c.heard = map[string]bool{}
	c.send(object{"jsonrpc": "2.0", "id": c.lastID, "method": method, "params": params})
	message := c.next()
	for message.Method != "" {
		message = c.next()
	}
	if message.Error != nil {
		c.r.t.Fatalf("%s failed: %s", method, message.Error)
	}
	if result != nil {
		c.r.Check(json.Unmarshal(message.Result, result))
	}
}

// await returns once a notification has followed the last call.
func (c *rpc) await(method string) {
	c.r.t.Helper()
	for !c.heard[method] {
		c.next()
	}
}

func (c *rpc) next() (message rpcMessage) {
	c.r.t.Helper()
	c.receive(&message)
	c.heard[message.Method] = true
	if asks := message.Method != "" && message.ID != nil; asks {
		c.r.asked = append(c.r.asked, flatten(message.Params))
		c.send(object{"jsonrpc": "2.0", "id": message.ID, "result": c.refusal})
	}
	return message
}
