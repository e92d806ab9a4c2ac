"""Crispy forms made from the annotations of msgspec structs, such as sheets and house rules."""
