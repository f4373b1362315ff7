"""Open wildfire detection."""
