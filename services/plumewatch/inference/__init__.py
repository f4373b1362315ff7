"""The model contract, and the back ends behind it."""
