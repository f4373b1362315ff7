"""Commands, and the wiring of services to back ends."""
