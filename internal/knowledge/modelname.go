package knowledge

// ModelName names the model that this mode would call, and is "" if it would call none. It makes no call.
func (b *Base) ModelName() (string, error) {
	model, err := b.model()
	if model == nil {
		return "", err
	}
	return model.Name, nil
}
