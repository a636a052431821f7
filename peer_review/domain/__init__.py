"""Every action, once. Callers check permissions first, and say who is acting with `by`."""
