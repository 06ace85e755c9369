package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// schemaOf gives each field one type. A list's would be null or array, and some models' servers then refuse every request.
func schemaOf[R request]() *jsonschema.Schema {
	schema, err := jsonschema.For[R](nil)
	if err != nil {
		panic(err) // a request's type is wrong, which any test shows
	}
	for _, field := range schema.Properties {
		if slices.Contains(field.Types, "array") {
			field.Type, field.Types = "array", nil
		}
	}
	return schema
}

// nullIsAbsent is for the models that must send every field, and send null for one that they mean to leave out.
func nullIsAbsent(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.(*sdk.CallToolRequest); ok && call.Params != nil {
			call.Params.Arguments = withoutNulls(call.Params.Arguments)
		}
		return next(ctx, method, req)
	}
}

func withoutNulls(arguments json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(arguments, &fields) != nil {
		return arguments // for the SDK to explain
	}
	if fields == nil {
		return nil
	}
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	kept, _ := json.Marshal(fields) // it has just been decoded
	return kept
}
