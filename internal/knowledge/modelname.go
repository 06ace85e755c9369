package knowledge

// ModelName names the model that this mode would call, and is "" if it would call none. It makes no call.
func (b *Base) ModelName() (string, error) {
	model, err := b.model()
	if model == nil {
		return "", err
	}
	return model.Name, nil
}

// CanCompile reports whether `compile` has a model to call, or has been given one that needs mending.
// Without one, the user has nothing to do about what is not compiled.
func (b *Base) CanCompile() bool {
	model, err := Open(b.m, Typed).model()
	return model != nil || err != nil
}
